- hosts: web
  gather_facts: false
  roles: [short]
  tasks:
    - meta: end_host
      when: inventory_hostname == 'a'
    - fail:
      when: inventory_hostname == 'c'
    - meta: clear_host_errors
    - set_fact: {went_on: true}
    - meta: end_play
    - fail:

- hosts: web
  gather_facts: false
  tasks:
    - assert:
        that:
          - ansible_play_hosts == ['a', 'b', 'c']
          - (finished_role is defined) == (inventory_hostname != 'b')
          - (went_on is defined) == (inventory_hostname == 'b')
