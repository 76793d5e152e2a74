- hosts: localhost
  gather_facts: false
  tasks:
    - include_vars: {file: a.yml, name: conf}
    - debug: {msg: "{{ conf.port }}"}
