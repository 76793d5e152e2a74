- hosts: all
  gather_facts: false
  tasks:
    - command: id
      notify: h
  handlers:
    - name: h
      debug: {msg: "{{ db_port }}"}  # mistake
