- hosts: all
  gather_facts: false
  tasks:
    - meta: end_host
      when: "'db' not in group_names"
    - debug: {msg: "{{ db_port }}"}
