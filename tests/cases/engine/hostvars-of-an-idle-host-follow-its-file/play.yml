# A host that has had no task yet has what its file says now.
- hosts: a
  gather_facts: false
  tasks:
    - assert:
        that: hostvars.b.release == 1
    - copy: {dest: "{{ playbook_dir }}/host_vars/b.yml", content: "release: 2"}
    - assert:
        that: hostvars.b.release == 2
