- hosts: all
  order: shuffle
  serial: [1, 25%]
  max_fail_percentage: 10%
  tasks:
    - command: make
      environment: {CC: clang}
    - command: make
      connection: local
    - command: make
      become_method: sudo
    - command: make
      async: 60
    - ping:
