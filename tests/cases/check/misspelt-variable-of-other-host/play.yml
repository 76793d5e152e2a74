- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ hostvars[item].db_prot }}"  # mistake
      loop: "{{ groups['db'] }}"
