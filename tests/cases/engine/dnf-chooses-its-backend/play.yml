# Each host of the inventory is one case. The scripts in `library/` stand in for both backends and for `setup`.
- hosts: all
  gather_facts: false
  environment: {MANAGER: "{{ manager }}"}
  tasks:
    - set_fact: {pkg_mgr: "{{ fact }}", cacheable: true}
      when: fact is defined
    - dnf: {name: git, use: "{{ use | default(omit) }}", use_backend: "{{ use_backend | default(omit) }}"}
      register: result
      ignore_errors: true
    - assert:
        that:
          - result.backend | default('none') == backend
          - result is failed == (backend == 'none')
          - result is failed or result.given | reject('match', '_ansible') | list == ['name']
          - result.ansible_facts.pkg_mgr | default(none) == (manager if learns is defined else none)

# It is the delegate's manager that counts, and that does not become a fact of the host.
- hosts: four
  gather_facts: false
  environment: {MANAGER: dnf5}
  tasks:
    - dnf: {name: git}
      delegate_to: "{{ item }}"
      loop: [five, named_five]
      register: delegated
    - assert:
        that:
          - delegated.results | map(attribute='backend') | list == ['dnf5', 'dnf5']
          - ansible_facts.pkg_mgr == 'dnf'
