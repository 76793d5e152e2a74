- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "{{ ansible_facts['hostname'] }}"}  # mistake
