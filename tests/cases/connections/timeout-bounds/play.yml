- hosts: all
  gather_facts: false
  tasks:
    - {ping: , timeout: 100000000}
    - {ping: , timeout: 100000001, register: long, ignore_errors: true}
    - {ping: , timeout: -1, register: negative, ignore_errors: true}
    - assert:
        that:
          - "'Timeout 100000001 is invalid' in long.msg"
          - "'Timeout -1 is invalid' in negative.msg"
