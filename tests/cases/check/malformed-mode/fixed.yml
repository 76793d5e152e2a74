- hosts: localhost
  gather_facts: false
  tasks:
    - file: {path: /a, mode: "u=rw,go=r"}
