- hosts: all
  tasks:
    - command: hostname
      register: name
    - ping:
      when: name.stdout | default(false)  # mistake
    - ping:
      when: ansible_local.app.users | default([])  # mistake
