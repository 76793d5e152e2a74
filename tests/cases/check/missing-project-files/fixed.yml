- hosts: localhost
  gather_facts: false
  tasks:
    - template: {src: "{{ playbook_dir }}/templates/app.j2", dest: /etc/app.conf}
    - debug: {msg: "{{ lookup('file', 'templates/app.j2') }}"}
    - script: setup.sh --now
    - include_role:
        name: web
        tasks_from: main
