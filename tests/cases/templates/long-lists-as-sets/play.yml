# A list that grows by `union` or `unique` in a loop ends as it would if the filter were applied once.
- hosts: localhost
  gather_facts: false
  vars:
    numbers: "{{ range(150) | list + [3, 700, 149, 151] }}"
    words: "{{ numbers | map('string') | map('regex_replace', '^', 'Name') | list + ['name5', 'NAME6'] }}"
  tasks:
    - set_fact:
        integers: "{{ integers | default([]) | union([item.0]) }}"
        texts: "{{ texts | default([]) | union([item.1]) }}"
        folded: "{{ (folded | default([]) + [item.1]) | unique }}"
        exact: "{{ (exact | default([]) + [item.1]) | unique(case_sensitive=true) }}"
        records: "{{ records | default([]) | union([{'name': item.1}]) }}"
        missing: "{{ missing | default([]) + ([] if item.1 in missing | default([]) else [item.1]) }}"
      loop: "{{ (numbers + [0, 1]) | zip(words) | list }}"
    - assert:
        that:
          - integers | sort == range(150) | list + [151, 700]
          - integers[:150] == range(150) | list
          - folded == words[:150] + ['Name700', 'Name151']
          - exact == folded + ['name5', 'NAME6']
          - texts | sort(case_sensitive=true) == exact | sort(case_sensitive=true)
          - records | map(attribute='name') | list == exact
          - missing == exact
          - (folded + folded) | unique == folded
          - (folded + [['a'], 'name1', ['a']]) | unique == folded + [['a'], 'name1']
