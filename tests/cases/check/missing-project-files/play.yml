- hosts: localhost
  gather_facts: false
  tasks:
    - template: {src: "{{ playbook_dir }}/templates/site.j2", dest: /etc/app.conf}  # mistake
    - debug: {msg: "{{ lookup('file', 'templates/site.j2') }}"}  # mistake
    - script: install.sh --now  # mistake
    - include_role:
        name: web
        tasks_from: upgrade  # mistake
