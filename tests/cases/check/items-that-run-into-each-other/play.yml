- hosts: all
  tasks:
    - apt:
        name:
          - curl,  # mistake
          - git
