- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ q(item.lookup, *item.terms) }}"
      loop:
        - {lookup: file, terms: [missing], says: "Unable to access the file 'missing'"}
        - {lookup: template, terms: [missing], says: missing}
        - {lookup: first_found, terms: [missing], says: No file was found}
        - {lookup: pipe, terms: [exit 3], says: returned 3}
        - {lookup: dict, terms: [[1]], says: expects a dictionary}
        - {lookup: sequence, terms: [start=2 end=1], says: make stride negative}
        - {lookup: password, terms: [/dev/null size=1], says: parameter}
        - {lookup: subelements, terms: [[{a: 1}], a], says: should point to a list}
      register: outcome
      ignore_errors: true

    - assert:
        that:
          - outcome.results | reject('failed') == []
          - lookup('file', 'missing', errors='ignore') is none

    - assert:
        that: item.item.says in item.msg
        quiet: true
      loop: "{{ outcome.results }}"
