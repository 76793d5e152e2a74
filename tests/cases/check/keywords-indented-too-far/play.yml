- hosts: all
  tasks:
    - set_fact:
        web_user: apache
        run_once: true  # mistake
    - command: id {{ web_user }}
      vars:
        register: account  # mistake
    - command: make
      environment:
        LANG: C
        no_log: true  # mistake
    - shell: |
        make
        changed_when: false  # mistake
    - acme.net.route:
        to: default
        become: true  # mistake
    - command: id
      become_user: '{{ become_user }}'
      vars:
        become_user: web
    - command: reboot
      vars:
        when: is_due  # mistake
    - package:
        name: web
        become: true  # mistake
    - blockinfile:
        path: /a
        block: |
          /sbin/web p+i
          validate: aide %s  # mistake
