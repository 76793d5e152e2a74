- hosts: all
  vars:
    proxy: null
  tasks:
    - ping:
      when: proxy is not none
    - ping:
      when: not ansible_check_mode
