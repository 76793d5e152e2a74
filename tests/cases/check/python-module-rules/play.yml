- hosts: localhost
  gather_facts: false
  tasks:
    - widget:  # mistake
        name: a
        path: /a
    - widget:  # mistake
        name: a
        state: present
    - widget:
        name: a
        opts:
          dept: 1  # mistake
    - widget:
        name: a
        state: gone  # mistake
    - widget:
        name: a
        size: 1
        tags_: [a, c]  # mistake
