- hosts: all
  vars:
    with_plugins: false
  tasks:
    - ping:
      when: with_plugins and ansible_kernel is version("5.4.0", ">=")
