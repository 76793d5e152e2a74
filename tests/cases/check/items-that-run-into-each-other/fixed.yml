- hosts: all
  tasks:
    - apt:
        name: [curl,
          git]
