- hosts: one
  gather_facts: false
  no_log: true
  tasks:
    - debug: {msg: secret}
    - setup: {gather_subset: ["!all", "!min"]}
