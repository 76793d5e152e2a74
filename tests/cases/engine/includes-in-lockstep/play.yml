# Hosts include the same file for different items, and a missing file fails only the host that asked for it.
- hosts: web
  gather_facts: false
  vars:
    items: {a: [1, 2, 1], b: [2], c: []}
  tasks:
    - include_tasks: note.yml
      loop: "{{ items[inventory_hostname] }}"
    - include_tasks: missing.yml
      when: inventory_hostname == 'c'
    - assert:
        that:
          - trail == items[inventory_hostname]
          - ansible_play_hosts == ['a', 'b']
