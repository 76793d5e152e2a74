- hosts: a
  gather_facts: false
  tasks:
    - set_fact: {visitor: "{{ inventory_hostname }} at {{ item }}"}
      delegate_to: "{{ item }}"
      delegate_facts: true
      loop: [b, c]
      register: visits
    - set_fact: {own: true}
      delegate_to: b
    - assert:
        that:
          - visitor is undefined and hostvars.b.visitor == 'a at b' and hostvars.c.visitor == 'a at c'
          - visits.results | length == 2 and hostvars.b.visits is undefined
          - own and hostvars.b.own is undefined
