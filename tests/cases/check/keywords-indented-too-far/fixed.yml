- hosts: all
  tasks:
    - set_fact:
        web_user: apache
      run_once: true
    - command: id {{ web_user }}
      register: account
    - command: make
      environment:
        LANG: C
      no_log: true
    - shell: |
        make
      changed_when: false
    - acme.net.route:
        to: default
      become: true
    - command: id
      become: true
      become_user: '{{ become_user }}'
      vars:
        become_user: web
    - command: reboot
      when: ansible_uptime_seconds > 1
      when: ansible_uptime_seconds > 1
    - package:
        name: web
      become: true
    - blockinfile:
        path: /a
        block: |
          name: web
          validate: true
