# A warm Python must not show: nothing is left from the call before, and all that ends a process happens.
- hosts: localhost
  gather_facts: false
  tasks:
    - untidy:
        path: "{{ playbook_dir }}/{{ item }}"
      environment:
        GIVEN: "{{ item }}"
      loop: [one, one, two]
      register: calls
    - untidy:
        path: "{{ playbook_dir }}/three"
        respawn: true
      register: respawned
    - untidy:
        path: "{{ playbook_dir }}/four"
      async: 30
      poll: 1
      register: detached
    - assert:
        that:
          - calls.results | map(attribute='leftovers') | list == [[], [], []]
          - calls.results | map(attribute='given') | list == ['one', 'one', 'two']
          - lookup('file', 'two') == 'never closed'
          - calls.results[0].tmpdir is not exists
          - respawned.respawned
          - detached.leftovers == [] and detached is finished
