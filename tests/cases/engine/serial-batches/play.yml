- hosts: web
  gather_facts: false
  order: reverse_sorted
  serial: [1, 70%]
  tasks:
    - set_fact: {batch: "{{ ansible_play_batch }}", leader: "{{ inventory_hostname }}"}
      run_once: true

- hosts: a
  gather_facts: false
  tasks:
    - assert:
        that:
          - hostvars.c.batch == ['c'] and hostvars.c.leader == 'c'
          - batch == ['b', 'a'] and leader == 'b'
