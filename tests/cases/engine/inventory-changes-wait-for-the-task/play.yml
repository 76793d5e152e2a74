# A task does not see its own changes to the inventory, yet `changed` counts those of earlier items.
- hosts: a
  gather_facts: false
  tasks:
    - add_host:
        name: "n{{ groups.new | default([]) | length }}_{{ item }}"
        groups: new
        known: "{{ hostvars | length }}"
      loop: [1, 2]
    - add_host: {name: twice, trail: "{{ hostvars.twice.trail | default([]) + [item] }}"}
      when: "'twice' not in groups.all"
      loop: [1, 2, 2]
      register: added
    - group_by: {key: "g{{ item }}_{{ hostvars.a.group_names | length }}"}
      loop: [1, 2]
      failed_when: "'g1_1' in groups"
    - meta: refresh_inventory
    - add_host: {name: twice, trail: [2]}
      register: again
    - assert:
        that:
          - groups.new == ['n0_1', 'n0_2']
          - hostvars.n0_2.known == 2
          - hostvars.twice.trail == [2]
          - added.results | map(attribute='changed') == [true, true, false]
          - again is not changed
          - group_names == ['g1_1', 'g2_1', 'web']
