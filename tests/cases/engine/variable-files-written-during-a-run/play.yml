# One play writes `host_vars` and `group_vars` for hosts that have had no task, though it has read their `hostvars`.
- hosts: localhost
  gather_facts: false
  tasks:
    - assert: {that: [hostvars.a.size == 'old', hostvars.b.size is undefined]}
    - copy: {dest: "{{ playbook_dir }}/{{ item.key }}.yml", content: "{{ item.value }}", mode: "644"}
      with_dict:
        host_vars/a: "size: small"
        host_vars/b: "size: large"
        host_vars/new: "size: tiny"
        group_vars/web: "tier: front"
    - add_host: {name: new}
    - assert: {that: hostvars.new.size == 'tiny'}
- hosts: a
  gather_facts: false
  tasks:
    - assert: {that: [size == 'small', tier == 'front', hostvars.b.size == 'large']}
