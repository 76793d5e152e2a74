- hosts: all
  gather_facts: false
  tasks:
    - win_shell: set a=b chdir=/tmp
      register: written
    - win_shell: "{{ 'whoami' }}"
      register: templated
    - assert:
        that:
          - written.line == 'set a=b'
          - written.directory == '/tmp'
          - templated.line == 'whoami'
