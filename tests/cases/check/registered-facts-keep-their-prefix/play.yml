- hosts: all
  tasks:
    - setup:
      register: found
    - debug:
        msg: "{{ found.ansible_facts.ansible_distributon }}"  # mistake
