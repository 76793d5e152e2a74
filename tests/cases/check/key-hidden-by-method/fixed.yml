- hosts: localhost
  gather_facts: false
  vars: {cart: {items: [a, b]}}
  tasks:
    - debug: {msg: "{{ item }}"}
      loop: "{{ cart['items'] }}"
