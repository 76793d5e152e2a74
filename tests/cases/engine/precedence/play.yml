# Each `over_X` is defined at level X and at the next one, which wins.
- hosts: localhost
  gather_facts: false
  vars: {over_host_file: play, over_play: play}
  vars_files:
    - [vars/missing.yml, "vars/{{ ansible_connection }}.yml"]
  roles:
    - {role: ladder, over_set_fact: param, over_param: param}
