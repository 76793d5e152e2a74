- hosts: plain,addressed
  gather_facts: false
  vars:
    expected:
      plain:
        named: [named, visitor, 99]
        computed: [192.0.2.9, null, null]
        localhost: [localhost, null, null]
      addressed:
        named: [192.0.2.1, own, 99]
        computed: [192.0.2.1, own, null]
        localhost: [192.0.2.1, own, null]
  tasks:
    - assert:
        that: "[ansible_host, ansible_user | default(none), ansible_port | default(none)] == expected[inventory_hostname][item]"
      delegate_to: "{{ item }}"
      loop: [named, computed, localhost]
