- hosts: localhost
  gather_facts: false
  module_defaults:
    ansible.builtin.file:
      mode: 750  # mistake
  tasks:
    - file: {path: /tmp/a, state: directory}
