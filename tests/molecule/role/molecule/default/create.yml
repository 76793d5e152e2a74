- hosts: localhost
  gather_facts: false
  vars:
    platform: "{{ molecule_yml.platforms | first }}"
    instance:
      instance: "{{ platform.name }}"
      address: "{{ platform.address }}"
      identity_file: "{{ platform.identity_file }}"
      user: deploy
      port: 22
  tasks:
    - name: Tell Molecule how to reach the host
      ansible.builtin.copy: {content: "{{ [instance] | to_yaml }}", dest: "{{ molecule_instance_config }}"}
