- hosts: localhost
  gather_facts: false
  vars: {calls: []}
  tasks:
    - import_role: {name: named}
      vars: {use: first}
    - import_role: {name: nameless}
      vars: {use: first}
    - import_role: {name: named}
      vars: {use: second}
    - import_role: {name: nameless}
      vars: {use: second}
    - debug:
      changed_when: true
      notify: [Reload, settings changed]
    - meta: flush_handlers
    - assert:
        that: calls == ['nameless first', 'reload second', 'listener second', 'nameless second']
