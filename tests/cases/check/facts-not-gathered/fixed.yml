- hosts: localhost
  gather_facts: true
  tasks:
    - debug: {msg: "{{ ansible_facts['hostname'] }}"}
