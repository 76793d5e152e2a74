- hosts: localhost
  gather_facts: false
  tasks:
    - file: {path: /a, mode: "rw-r--r--"}  # mistake
