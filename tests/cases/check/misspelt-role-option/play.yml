- hosts: localhost
  gather_facts: false
  tasks:
    - name: x
      import_role:
        nme: r  # mistake
