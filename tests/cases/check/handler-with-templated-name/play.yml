- hosts: localhost
  gather_facts: false
  vars: {svc: nginx}
  tasks:
    - command: id
      notify: restart apache  # mistake
  handlers:
    - {name: "restart {{ svc }}", debug: {}}
