- hosts: localhost
  gather_facts: false
  check_mode: true
  gather_subset: network
  tasks:
    - find: {paths: ., age: 3d}
    - find: {paths: ., size: 10m}
    - setup: {gather_subset: ["!all", min]}
    - when: false
      block:
        - cron: {name: a, job: b, minute: "*/90", hour: 23}
        - user: {name: a, groups: "adm,sudo"}
        - set_fact: {done: true}
