- hosts: all
  gather_facts: false
  tasks:
    - include_role:
        name: {name: r, tags: web, workers: 3, vars: {wanted: 3}}
    - include_role:
        name: {role: r, workers: 4, vars: {wanted: 3}}
      vars: {wanted: 4}
    - import_role:
        name: {role: r, workers: 5, when: false}
