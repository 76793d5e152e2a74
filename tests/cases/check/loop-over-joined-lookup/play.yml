- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {var: item}
      loop: "{{ lookup('fileglob', '*.yml') }}"  # mistake
