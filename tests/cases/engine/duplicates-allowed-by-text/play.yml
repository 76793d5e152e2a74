- hosts: localhost
  gather_facts: false
  roles: [twice, twice]
