- hosts: localhost
  gather_facts: false
  module_defaults:
    ansible.builtin.file:
      mode: "0750"
  tasks:
    - file: {path: /tmp/a, state: directory}
