# `a` waits for what `c` does in a later task, which lockstep would never get to.
- hosts: web
  gather_facts: false
  strategy: free
  tasks:
    - wait_for: {path: "{{ playbook_dir }}/signal", timeout: 20}
      when: inventory_hostname == 'a'
    - file: {path: "{{ playbook_dir }}/signal", state: touch}
      when: inventory_hostname == 'c'
