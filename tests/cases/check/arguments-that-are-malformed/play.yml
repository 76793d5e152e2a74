- hosts: localhost
  gather_facts: false
  check_mode: true
  gather_subset: netwrok  # mistake
  tasks:
    - find: {paths: ., age: 3days}  # mistake
    - find: {paths: ., size: 10MB}  # mistake
    - setup: {gather_subset: ["!all", minimal]}  # mistake
    - when: false
      block:
        - cron: {name: a, job: b, minute: "*/90", hour: 24}  # mistake
        - user: {name: a, groups: adm sudo}  # mistake
        - set_fact:  # mistake
