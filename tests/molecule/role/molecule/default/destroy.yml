- hosts: localhost
  gather_facts: false
  tasks:
    - name: Forget the host
      ansible.builtin.file: {path: "{{ molecule_instance_config }}", state: absent}
