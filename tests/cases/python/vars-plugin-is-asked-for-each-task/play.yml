- hosts: all
  gather_facts: false
  tasks:
    - assert:
        that: [release == 'none', next_rack == 8, "member_of == ['all', 'web', 'zone']", winner == 'file']
    - copy: {dest: "{{ playbook_dir }}/release", content: r2}
    - assert:
        that: [release == 'r2', hostvars.web1.release == 'r2']
