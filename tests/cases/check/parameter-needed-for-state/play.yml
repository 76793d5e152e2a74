- hosts: localhost
  gather_facts: false
  tasks:
    - name: a
      lineinfile:  # mistake
        path: /a
        regexp: a
        mode: "0644"
