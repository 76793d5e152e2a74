- hosts: localhost
  gather_facts: false
  vars:
    app: "{{ '{}' | from_json if lookup('env', 'HOME') else {} }}"
  tasks:
    - debug:
        msg:
          - "{{ app.users | default(none) | length }}"  # mistake
          - "{{ app.ports | default('') | combine({}) }}"  # mistake
          - "{{ app.hosts | default({}) + ['a'] }}"  # mistake
          - "{{ app.count | default('5') > 1 }}"  # mistake
          - "{{ (app.env | default('')).items() }}"  # mistake
          - "{{ app.title | default(omit) | upper }}"  # mistake
          - "{{ app.owner | default('omit') }}"  # mistake
    - debug: {msg: "{{ app.users | default(none) | length }}"}
      when: app.users is defined
