- hosts: localhost
  gather_facts: false
  tasks:
    - name: a
      lineinfile:
        path: /a
        regexp: a
        line: a
