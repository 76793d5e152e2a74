- hosts: all
  gather_facts: false
  tasks:
    - raw: echo ran creates=/
      register: result
    - assert: {that: result.stdout | trim == "ran"}
