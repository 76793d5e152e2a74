- hosts: all
  tasks:
    - {command: systemctl is-active db, register: db}
    - command: systemctl is-active web
      until: db.rc == 0  # mistake
    - command: chgrp -c web /srv
      register: groups_set
      changed_when: db.stdout != ''  # mistake
    - {apt: {name: apache2}, register: server, when: ansible_pkg_mgr == 'apt'}
    - dnf: {name: httpd}
      register: server  # mistake
      when: ansible_pkg_mgr == 'dnf'
    - {ping: , when: server is changed}
