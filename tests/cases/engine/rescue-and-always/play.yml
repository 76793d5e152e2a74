# `a` is rescued, `b` fails in its rescue and still does both `always` sections, `c` never fails.
- hosts: web
  gather_facts: false
  tasks:
    - block:
        - block:
            - name: Break
              fail: {msg: broken}
              when: inventory_hostname != 'c'
            - set_fact: {trail: [body]}
          rescue:
            - set_fact: {trail: ["{{ ansible_failed_task.name }}", "{{ ansible_failed_result.msg }}"]}
            - fail:
              when: inventory_hostname == 'b'
          always:
            - set_fact: {trail: "{{ trail + ['inner'] }}"}
        - set_fact: {trail: "{{ trail + ['after'] }}"}
      always:
        - set_fact: {trail: "{{ trail + ['outer'] }}"}
    - assert:
        that:
          - ansible_play_hosts == ['a', 'c'] and ansible_play_hosts_all == ['a', 'b', 'c']
          - hostvars.a.trail == ['Break', 'broken', 'inner', 'after', 'outer']
          - hostvars.b.trail == ['Break', 'broken', 'inner', 'outer']
          - hostvars.c.trail == ['body', 'inner', 'after', 'outer']
