# Long lists and dicts are shared, searched and changed without being gone through, which must not show.
- hosts: localhost
  gather_facts: false
  vars:
    users: [{name: ann}, {name: bob}]
  tasks:
    - set_fact:
        numbers: "{{ range(100) | list + [5, 'x'] }}"
        table: "{{ dict(range(300) | map('string') | zip(range(300) | batch(1))) }}"
    - set_fact:
        marked: "{% for user in users | list %}{% set _ = user.update(seen=true) %}{% endfor %}{{ users }}"
        apart: "{% set copy = users | list %}{% set _ = copy.pop() %}{{ [copy | length, users | length] }}"
        grown: "{% set copy = (users + [{'name': 'cy'}]) | list %}{% set _ = copy[0].update(name='al') %}{{ copy }}"
        updated: "{% set first = table['0'] %}{{ table.update({'new': 1, '1': 2}) or first.append(9) or table }}"
        one: "{{ table | combine({'0': 'one'}) }}"
        other: "{{ table | combine({'0': 'other', 'new': 1}) }}"
    - assert:
        that:
          - marked | map(attribute='seen') == [true, true]
          - apart == [1, 2]
          - grown | map(attribute='name') == ['al', 'bob', 'cy']
          - (updated | list)[:2] + (updated | list)[-1:] == ['0', '1', 'new']
          - "[updated['0'], updated['1'], updated | length] == [[0, 9], 2, 301]"
          - "[table['0'], one['0'], other['0'], one | length] == [[0], 'one', 'other', 300]"
          - range(200) | select('in', numbers) == range(100) | list
          - "[numbers.index(5), numbers.index(5, 6), numbers.index(true), numbers.index(7.0)] == [5, 100, 1, 7]"
          - "'x' in numbers and '5' not in numbers and 101 not in numbers"
          - "'299' in table.keys() and 'new' not in table.keys() and 299 not in table.keys()"
          - "'127.0.0.1' in hostvars and '127.0.0.1' not in hostvars.keys()"
