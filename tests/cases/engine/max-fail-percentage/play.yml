# One host in three is within the limit, and a second is not. Nothing runs after that.
- hosts: web
  gather_facts: false
  max_fail_percentage: 40
  tasks:
    - fail:
      when: inventory_hostname == 'a'
    - fail:
      when: inventory_hostname == 'b'
    - debug:

- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
