- hosts: all
  vars:
    proxy: None
  tasks:
    - ping:
      when: proxy is not none  # mistake
    - ping:
      when: ! ansible_check_mode  # mistake
