# What `add_host` adds is listed among the play's hosts. After a refresh, later batches list those that fit the pattern.
- hosts: web
  gather_facts: false
  serial: 1
  vars:
    expected: {a: [a, b, inside, outside], b: [a, b, inside]}
  tasks:
    - add_host: {name: "{{ item.0 }}", groups: "{{ item.1 }}"}
      loop: [[inside, web], [outside, other], [b, other]]
    - assert:
        that:
          - ansible_play_hosts_all == expected[inventory_hostname]
          - ansible_play_hosts == expected[inventory_hostname]
          - ansible_play_batch == [inventory_hostname]
    - meta: refresh_inventory
