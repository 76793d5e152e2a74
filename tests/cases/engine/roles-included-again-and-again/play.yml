# The last use of a role gives the play its defaults and named handlers, and every use counts among its roles.
- hosts: web
  gather_facts: false
  vars:
    trail: []
    own: [same, "{{ inventory_hostname }}", same, same]
  tasks:
    - include_role: {name: "{{ item }}", public: true}
      loop: [one, two, one]
      loop_control: {index_var: use}
    - meta: flush_handlers
    - include_tasks: first.yml
      loop: "{{ own }}"
      loop_control: {extended: true}
    - assert:
        that:
          - winner == 'one'
          - ansible_play_role_names == ['one', 'two', 'one']
          - trail == ['nameless 0', 'named 2', 'listening 2', 'nameless 2']
          - seen == own
