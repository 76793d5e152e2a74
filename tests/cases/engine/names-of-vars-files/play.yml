# The name of one of `vars_files` sees no variable that outranks those files, but for extra variables.
- hosts: a
  gather_facts: false
  vars_files: ["{{ stage }}.yml"]
  tasks:
    - assert: {that: [stage == 'two', read == 'inventory']}
      vars: {stage: two}
    - include_vars: stage.yml
    - assert: {that: [stage == 'two', read == 'inventory']}
    - set_fact: {stage: two}
    - assert: {that: read == 'inventory'}
    - set_fact: {stage: two, cacheable: true}
    - assert: {that: read == 'other'}
