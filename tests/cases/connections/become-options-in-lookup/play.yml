- hosts: all
  gather_facts: false
  tasks:
    - assert:
        that:
          - lookup('config', 'become_flags', plugin_type='become', plugin_name='sudo') == '-H -S -n'
          - lookup('config', 'port', plugin_type='connection', plugin_name='ssh') == 2222
      vars:
        ansible_ssh_port: "2222"
