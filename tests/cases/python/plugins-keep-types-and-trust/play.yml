- hosts: localhost
  gather_facts: false
  vars:
    mixed: {1: [1.0, null, true], day: 2024-02-29, big: 123456789012345678901234567890}
    name_of: world
    greeting: "hello {{ name_of }}"
    hostile: !unsafe "{{ name_of }}"
  tasks:
    - assert:
        that:
          - (mixed | same) == mixed
          - (mixed | same).day | type_debug == 'date'
          - (mixed | same)[1] | map('type_debug') | list == ['float', 'NoneType', 'bool']
          - 3 | count_to == [0, 1, 2]
          - "[1, 2] | map('same') | list == [1, 2]"
          - nowhere | same is undefined
          - "'a' | upper == 'shadowed' and 'a' | ansible.builtin.upper == 'A'"
          - 3 | scaled_by('mixed') == 9
          - 4 is square and 5 is not square
          - "[4, 5] | select('square') | list == [4]"
          - lookup('rendered', 'greeting') == 'hello world'
          - lookup('rendered', 'greeting', name_of='you') == 'hello you'
          - lookup('rendered', 'hostile') == hostile
          - query('rendered', 'name_of', 'inventory_hostname') == ['world', 'localhost']
          - lookup('rendered', 'nowhere', errors='ignore') is none
    - assert:
        that: item == 'hello world'
      with_rendered: [greeting]
