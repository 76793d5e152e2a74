- name: Grow a list and a dict, one item at a time
  hosts: all
  gather_facts: false
  vars:
    numbers: "{{ range(size | int) | list }}"
  tasks:
    - name: Grow a list
      set_fact:
        listed: "{{ listed | default([]) + [{'name': 'user' ~ item, 'id': item}] }}"
      loop: "{{ numbers }}"

    - name: Grow a dict
      set_fact:
        by_name: "{{ by_name | default({}) | combine({'user' ~ item: item}) }}"
      loop: "{{ numbers }}"

    - name: Both have every item
      assert:
        that:
          - listed | map(attribute='id') | list == numbers
          - by_name.values() | list == numbers
