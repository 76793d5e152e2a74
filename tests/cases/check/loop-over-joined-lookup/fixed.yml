- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {var: item}
      loop: "{{ query('fileglob', '*.yml') }}"
