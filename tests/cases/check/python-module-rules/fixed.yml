- hosts: localhost
  gather_facts: false
  tasks:
    - widget:
        name: a
    - widget:
        name: a
        state: present
        size: 1
    - widget:
        name: a
        opts:
          depth: 1
    - widget:
        name: a
        state: absent
    - widget:
        name: a
        size: 1
        tags_: [a, b]
