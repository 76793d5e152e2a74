- hosts: localhost
  gather_facts: false
  tasks:
    - command: id
      register: r
    - debug: {msg: a}
      when: r.stderr != '' or r.rc != 0
