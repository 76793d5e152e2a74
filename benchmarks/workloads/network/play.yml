- hosts: all
  gather_facts: false
  become: true
  tasks:
    - cisco.ios.ios_command: {commands: show version}
      register: version
    - cisco.ios.ios_config: {lines: ntp server 192.0.2.1}
    - cisco.ios.ios_config: {lines: ntp server 192.0.2.1}
      register: again
    - cisco.ios.ios_hostname:
        config: {hostname: "{{ inventory_hostname }}"}
      register: renamed
    - assert:
        that:
          - "'Version 15.9(3)' in version.stdout[0]"
          - again is not changed
          - renamed.after.hostname == inventory_hostname
