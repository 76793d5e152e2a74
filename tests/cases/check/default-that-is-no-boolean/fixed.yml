- hosts: all
  tasks:
    - command: hostname
      register: name
    - ping:
      when: name.stdout | default('') != ''
    - ping:
      when: ansible_local.app.is_ready | default(false)
