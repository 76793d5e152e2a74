- name: First
  hosts: localhost
  gather_facts: false
  vars: {who: nobody}
  module_defaults:
    ping: {data: hello}
  roles: [probe]
  tasks:
    - name: Include
      include_tasks: more.yml
    - assert:
        that: in_role.results[0].seen[item.key] == item.value
      loop: "{{ wanted | dict2items }}"
      vars:
        wanted:
          play: First
          block: Outer
          defaults: {colour: blue}
          vars: {own: 1}
          all_vars: {own: 1, of_block: 2}
          loop_var: number
          written: [loop, loop_control, name, register, surroundings, vars]
          managed: blue
          module_defaults: [{ansible.builtin.ping: {data: hello}}]
    - name: Last
      debug:

- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
    - assert:
        that: noted[item.key] == item.value
      loop: "{{ wanted | dict2items }}"
      vars:
        wanted: {plays: [First, localhost], include: Include, become_user: nobody, known: true, role: probe}
    - assert:
        that: lookup('shared') == 'First'
