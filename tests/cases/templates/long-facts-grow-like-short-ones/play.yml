# Long lists and dicts share their members with the versions that they grew from.
- hosts: localhost
  gather_facts: false
  vars:
    numbers: "{{ range(300) | list }}"
  tasks:
    - set_fact:
        appended: "{{ appended | default([]) + [item] }}"
        prepended: "{{ [item] + prepended | default([]) }}"
        united: "{{ united | default([]) | union(['n' ~ item % 100]) }}"
        ports: "{{ ports | default([]) | union([item * 7 % 100]) }}"
        distinct: "{{ (distinct | default([]) + [('n' if item < 100 else 'N') ~ item % 120]) | unique }}"
        combined: "{{ combined | default({}) | combine({'k' ~ item % 250: item}) }}"
        deep: "{{ deep | default({}) | combine({'k' ~ item % 250: {'seen': [item]}}, recursive=true, list_merge='append') }}"
        flat: "{{ [flat | default([]), [item, none, [item]] if item % 2 else item] | flatten }}"
        called: "{{ dict(called | default({}), **{'k' ~ item % 250: item}) }}"
      loop: "{{ numbers }}"
      register: steps

    - set_fact:
        one_way: "{{ appended + ['one'] }}"
        another_way: "{{ appended + ['another'] }}"
        holds_itself: "{{ appended + [appended] }}"
        changed_copy: "{{ combined | combine({'k0': 'new'}) }}"

    - assert:
        that:
          - appended == numbers and prepended == numbers | reverse | list
          - united | sort == range(100) | map('regex_replace', '^', 'n') | sort
          - ports == range(100) | list
          - distinct | length == 120 and distinct[0] == 'n0' and distinct[-1] == 'N119'
          - combined | length == 250 and combined.k0 == 250 and combined.k249 == 249 and combined | first == 'k0'
          - flat | length == 450 and flat[:4] == [0, 1, 1, 2] and flat[-3:] == [298, 299, 299]
          - (flat + [[1], none]) | flatten == flat + [1] and [flat + [none]] | flatten(skip_nulls=false) | last is none
          - called == combined and called | list == combined | list
          - deep.k3.seen == [3, 253] and deep.k249.seen == [249]
          - one_way[-1] == 'one' and another_way[-1] == 'another' and holds_itself[-1] == numbers
          - changed_copy.k0 == 'new'
          - steps.results[260].ansible_facts.appended == numbers[:261]
          - steps.results[260].ansible_facts.combined.k10 == 260 and steps.results[260].ansible_facts.combined.k11 == 11
          - appended.index(70, 5) == 70 and 70 in appended and 300 not in appended

    - set_fact:
        changed_through_copy: "{% set c = deep | combine({'z': 1}) %}{% set _ = c.k0.seen.append(7) %}{{ deep.k0.seen }}"
        changed_through_original: "{% set c = deep | combine({'z': 1}) %}{% set _ = deep.k0.seen.append(7) %}{{ c }}"
        changed_addition: "{% set l = [] | list %}{% set c = dict(combined, z=l) %}{% set _ = l.append(7) %}{{ c }}"
        chained: "{{ combined | combine({'z': 1, 'k1': omit}) | combine({'k2': 'new', 'y': 2}) }}"
        popped: "{% set c = combined | combine({'z': 1}) %}{{ [c.pop('k3'), c | length, 'z' in c, c | last] }}"
        aliased: "{{ [deep | combine({'z': 1}), deep | combine({'z': 2})] | to_yaml }}"

    - assert:
        that:
          - changed_through_copy == [0, 250, 7] and changed_through_original.k0.seen == [0, 250, 7]
          - changed_addition.z == [7] and deep.k0.seen == [0, 250]
          - chained | length == 251 and 'k1' not in chained and (chained | list)[-2:] == ['z', 'y'] and chained.k2 == 'new'
          - popped == [253, 250, true, 'z']
          - aliased.count('*id') == 250
