- hosts: localhost
  gather_facts: false
  vars: {pk: [a, b]}
  tasks:
    - command: "apt install {{ pk }}"  # mistake
