- hosts: db
  gather_facts: false
  tasks:
    - set_fact: {token: abc}
- hosts: web
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ hostvars['db1'].token }}"
