- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ hostvars[item].db_port }}"
      loop: "{{ groups['db'] }}"
