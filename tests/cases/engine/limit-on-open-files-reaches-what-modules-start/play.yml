# `python_module_rlimit_nofile` holds for the programs of any module, and not for a script.
- hosts: a
  gather_facts: false
  vars: {ansible_python_module_rlimit_nofile: 321}
  tasks:
    - copy: {dest: "{{ playbook_dir }}/show", content: "#!/bin/sh\nulimit -n\n", validate: "sh -c 'test $(ulimit -n) = 321' %s"}
    - {shell: ulimit -n, register: command}
    - {script: "{{ playbook_dir }}/show", register: script}
    - assert:
        that: [command.stdout == '321', script.stdout | int != 321]
