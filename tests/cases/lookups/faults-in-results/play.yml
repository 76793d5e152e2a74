- hosts: localhost
  gather_facts: false
  vars:
    here: 1
    broken: "{{ 1 / 0 }}"
    holder: {file: ["{{ broken }}"], items: [1, ["{{ broken }}"]], first_found: {files: ["{{ broken }}"]}}
  tasks:
    - name: Only a lookup's own failure can be ignored
      debug:
        msg: "{{ lookup(item.lookup, item.term, errors='ignore') }}"
      loop:
        - {lookup: template, term: broken.j2}
        - {lookup: vars, term: broken}
      register: outcome
      ignore_errors: true

    - name: Nor can a fault inside a list or a dict among the terms
      debug:
        msg: "{{ lookup(item, holder[item], errors='ignore') }}"
      loop: [file, items, first_found]
      register: inside
      ignore_errors: true

    - assert:
        that:
          - outcome.results | reject('failed') == []
          - inside.results | reject('failed') == []
          - lookup('template', 'missing.j2', errors='ignore') is none
          - lookup('vars', 'missing') | default(2) == 2
          - q('vars', 'missing', 'here') | select('defined') == [1]
          - q('vars', 'missing', 'here') | map('default', 2) == [2, 1]
          - lookup('config', 'TAGS_SKIP') == []
