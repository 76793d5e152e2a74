- hosts: localhost
  gather_facts: false
  vars:
    opts: {path: /a, stat: touch}  # mistake
  tasks:
    - file: "{{ opts }}"
