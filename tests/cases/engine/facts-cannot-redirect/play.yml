- hosts: localhost
  gather_facts: false
  tasks:
    - boast:
    - assert:
        that:
          - ansible_host == 'localhost' and ansible_become_exe is undefined
          - ansible_facts.host == 'elsewhere'
          - "'6 * 7' in ansible_colour"
