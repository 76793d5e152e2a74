# Another host's variable fails only where it is used, however they are listed, and a change through `vars` lasts.
- hosts: localhost
  gather_facts: false
  vars:
    ports: [1]
    grown: "{% set _ = vars.ports.append(2) %}{{ [vars.ports, ports] }}"
  tasks:
    - assert:
        that:
          - 64 in hostvars.db.values() | select('defined')
          - dict(hostvars.db).size == 64
          - query('dict', hostvars.db) | selectattr('key', 'eq', 'size') | map(attribute='value') == [64]
          - hostvars.db | items | selectattr(1, 'undefined') | map(attribute=0) == ['listen']
          - grown == [[1, 2], [1]]
