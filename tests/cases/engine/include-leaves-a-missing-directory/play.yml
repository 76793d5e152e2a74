# `../last.yml` is looked for from `tasks/tasks/`, which need not exist.
- hosts: all
  gather_facts: false
  roles: [r]
