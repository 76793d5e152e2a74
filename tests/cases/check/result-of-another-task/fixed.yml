- hosts: all
  tasks:
    - {command: systemctl is-active db, register: db}
    - command: systemctl is-active web
      register: web
      until: web.rc == db.rc
    - command: chgrp -c web /srv
      changed_when: db.stdout != ''
    - {apt: {name: apache2}, register: server, when: ansible_pkg_mgr == 'apt'}
    - {ping: , when: server is changed}
    - dnf: {name: httpd}
      register: server
      when: ansible_pkg_mgr == 'dnf'
    - {ping: , when: server is changed}
