# Utilities come from the project, a role and a collection, through relative imports and redirects.
- hosts: localhost
  gather_facts: false
  roles: [provider]
  tasks:
    - local:
      register: local
    - acme.tools.shipped:
      register: shipped
    - incomplete:
      register: incomplete
      ignore_errors: true
    - assert:
        that:
          - local.found == ['project', 'role', 'no optional']
          - shipped.found == ['relative', 'relative']
          - "'Could not find imported module support code' in incomplete.msg"
