- hosts: all
  gather_facts: false
  tasks:
    - ansible.netcommon.netconf_config:
        content: <config xmlns="urn:ietf:params:xml:ns:netconf:base:1.0"><system xmlns="urn:example"><hostname>edge1</hostname></system></config>
      loop: [1, 2]
      register: configured
    - ansible.netcommon.netconf_get: {source: running, display: native}
      register: read
    - assert:
        that:
          - configured.results | map(attribute='changed') == [true, false]
          - read.output.data.system.hostname == 'edge1'
