- hosts: all
  vars: {wanted: 1.10.2}
  tasks:
    - ping:
      when: ansible_local.app.version < wanted  # mistake
    - ping:
      when: ansible_distribution_major_version < '9'  # mistake
