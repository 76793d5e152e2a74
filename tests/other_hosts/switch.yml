- hosts: all
  become: true
  tasks:
    - cisco.ios.ios_config: {lines: ntp server 192.0.2.1}
      register: first
    - cisco.ios.ios_config: {lines: ntp server 192.0.2.1}
      register: second
    - cisco.ios.ios_hostname:
        config: {hostname: edge1}
      register: renamed
    - ansible.netcommon.cli_command: {command: show nonsense}
      register: refused
      ignore_errors: true
    - cisco.ios.ios_command: {commands: show privilege}
      become: false
      vars: {ansible_network_import_modules: false}
      register: unprivileged
    - assert:
        that:
          - ansible_facts.net_version == '15.9(3)'
          - first is changed and second is not changed
          - renamed.commands == ['hostname edge1'] and renamed.after.hostname == 'edge1'
          - refused is failed and 'Invalid input' in refused.msg
          - unprivileged.stdout == ['Current privilege level is 1']
