- hosts: localhost
  gather_facts: false
  vars:
    opts: {path: /a, state: touch}
  tasks:
    - file: "{{ opts }}"
