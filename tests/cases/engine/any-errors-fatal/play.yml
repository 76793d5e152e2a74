# One host's failure takes all into the rescue; without a rescue it ends the playbook.
- hosts: web
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - block:
        - fail:
          when: inventory_hostname == 'b'
        - debug:
      rescue:
        - set_fact: {rescued: true}
    - assert: {that: rescued}
    - fail:
      when: inventory_hostname == 'c'
    - debug:

- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
