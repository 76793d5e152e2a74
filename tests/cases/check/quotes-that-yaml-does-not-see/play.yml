- hosts: all
  vars:
    driver: noop"  # mistake
    device: “{{ driver }}”  # mistake
  tasks:
    - ping:
      vars: {port: 80, when ready}  # mistake
