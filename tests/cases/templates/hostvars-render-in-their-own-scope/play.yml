# Another host's variable is rendered with that host's values, and a broken one beside it does no harm.
- hosts: web
  gather_facts: false
  tasks:
    - assert:
        that:
          - address == 'web:80'
          - hostvars.db.address == 'db:5432'
          - hostvars.db.next_port + next_port == 5514
          - hostvars.db.broken is undefined
          - hostvars.nobody.port | default(0) == 0
