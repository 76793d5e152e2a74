- hosts: localhost
  gather_facts: false
  vars:
    here: 1
    broken: "{{ 1 / 0 }}"
  tasks:
    - name: Only a lookup's own failure can be ignored
      debug:
        msg: "{{ lookup(item.lookup, item.term, errors='ignore') }}"
      loop:
        - {lookup: template, term: broken.j2}
        - {lookup: vars, term: broken}
      register: outcome
      ignore_errors: true

    - assert:
        that:
          - outcome.results | reject('failed') == []
          - lookup('template', 'missing.j2', errors='ignore') is none
          - lookup('vars', 'missing') | default(2) == 2
          - q('vars', 'missing', 'here') | select('defined') == [1]
          - q('vars', 'missing', 'here') | map('default', 2) == [2, 1]
          - lookup('config', 'TAGS_SKIP') == []
