- hosts: all
  become: true
  tasks:
    - ansible.builtin.lineinfile: {path: /etc/site/log, line: disturbed}
