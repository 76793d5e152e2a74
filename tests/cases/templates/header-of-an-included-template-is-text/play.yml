- hosts: localhost
  gather_facts: false
  tasks:
    - assert:
        that: lookup('template', 'outer.j2').splitlines() == expected
      vars:
        expected: [!unsafe "#jinja2: trim_blocks: False", inner]
