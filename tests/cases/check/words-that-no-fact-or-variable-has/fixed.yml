- hosts: all
  vars:
    state: present
    packages:
      Debian: apache2
      RedHat: httpd
  tasks:
    - debug: {msg: "{{ packages[ansible_os_family] }}"}
    - ping:
      when: state == 'present'
    - ping:
      when: ansible_virtualization_type != 'container'
