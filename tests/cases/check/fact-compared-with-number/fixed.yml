- hosts: localhost
  tasks:
    - ping:
      when: ansible_facts.distribution_major_version | int >= 12
