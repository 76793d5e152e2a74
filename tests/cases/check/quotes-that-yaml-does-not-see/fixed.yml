- hosts: all
  vars:
    driver: a disk of 3.5"
    device: "{{ driver }}"
  tasks:
    - ping:
      vars: {port: 80}
