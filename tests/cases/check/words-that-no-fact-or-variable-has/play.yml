- hosts: all
  vars:
    state: present
    packages:
      Debian: apache2
      Redhat: httpd  # mistake
  tasks:
    - debug: {msg: "{{ packages[ansible_os_family] }}"}
    - ping:
      when: state == present  # mistake
    - ping:
      when: ansible_virtualization_type != 'contaier'  # mistake
