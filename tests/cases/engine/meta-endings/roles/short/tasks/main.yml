- meta: end_role
  when: inventory_hostname == 'b'
- set_fact: {finished_role: true}
