- hosts: localhost
  gather_facts: false
  vars:
    app: "{{ '{}' | from_json if lookup('env', 'HOME') else {} }}"
  tasks:
    - debug:
        msg:
          - "{{ app.users | default([]) | length }}"
          - "{{ app.ports | default({}) | combine({}) }}"
          - "{{ app.hosts | default([]) + ['a'] }}"
          - "{{ app.count | default(5) > 1 }}"
          - "{{ (app.env | default({})).items() }}"
          - "{{ app.title | default(omit) }}"
          - "{{ app.owner | default(omit) }}"
    - debug: {msg: "{{ app.users | default(none) | length }}"}
      when: app.users is defined
