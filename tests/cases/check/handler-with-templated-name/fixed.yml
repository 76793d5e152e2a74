- hosts: localhost
  gather_facts: false
  vars: {svc: nginx}
  tasks:
    - command: id
      notify: restart nginx
  handlers:
    - {name: "restart {{ svc }}", debug: {}}
