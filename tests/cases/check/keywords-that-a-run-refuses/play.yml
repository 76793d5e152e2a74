- hosts: all
  order: random  # mistake
  serial: batch_size  # mistake
  max_fail_percentage: half  # mistake
  tasks:
    - command: make
      environment: CC=clang  # mistake
    - command: make
      connection: locla  # mistake
    - command: make
      become_method: sduo  # mistake
    - copy: {content: a, dest: /a}  # mistake
      async: 60
    - import_playbook: other.yml  # mistake
