# The defaults of `base` come again with `db`, and so win over those of `web`.
- hosts: localhost
  gather_facts: false
  roles: [web, db]
  tasks:
    - assert:
        that:
          - "limits == {'cpu': 1, 'memory': 1, 'disk': 2}"
          - port == 1
          - owner == 'base'
