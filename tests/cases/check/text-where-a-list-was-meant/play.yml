- hosts: all
  vars:
    base_packages: [git]
    editor_name: vim
    all_packages: "{{ base_packages }} + ['{{ editor_name }}']"  # mistake
    audit: 'audit_on | default(false) }}'  # mistake
  tasks:
    - ping:
