- hosts: all
  gather_facts: false
  vars: {ansible_network_os: with_token}
  tasks:
    - ansible.netcommon.restconf_config: {path: /ports, method: put, content: '{"open": [80, 443]}'}
      loop: [1, 2]
      register: configured
    - ansible.netcommon.restconf_get: {path: /ports}
      register: read
    - assert:
        that:
          - configured.results | map(attribute='changed') == [true, false]
          - read.response.open == [80, 443]
