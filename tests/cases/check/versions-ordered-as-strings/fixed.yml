- hosts: all
  vars: {wanted: 1.10.2}
  tasks:
    - ping:
      when: ansible_local.app.version is version(wanted, '<')
    - ping:
      when: ansible_distribution_major_version < '22'
