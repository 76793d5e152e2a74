- hosts: all
  tasks:
    - debug:
        msg: "{{ item }}"
      loop: "{{ extra_users | default({}) }}"  # mistake
