- hosts: localhost
  gather_facts: false
  vars:
    port: "{{ base + 1 }}"
    base: 1
  tasks:
    - debug: {msg: "{{ port }}"}
