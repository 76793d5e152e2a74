# A host that an earlier batch put in the play's group is among the play's hosts, though it runs nothing.
- hosts: web
  gather_facts: false
  serial: 1
  tasks:
    - assert:
        that: ansible_play_hosts_all == (['a', 'b'] if inventory_hostname == 'a' else ['a', 'b', 'c'])
    - add_host: {name: c, groups: web}
