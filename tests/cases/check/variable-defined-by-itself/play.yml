- hosts: localhost
  gather_facts: false
  vars:
    port: "{{ port + 1 }}"  # mistake
    base: 1
  tasks:
    - debug: {msg: "{{ port }}"}
