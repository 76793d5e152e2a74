- hosts: all
  become: true
  tasks:
    - ansible.builtin.file: {path: /etc/site, state: directory}
