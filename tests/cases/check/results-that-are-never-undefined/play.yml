- hosts: localhost
  gather_facts: false
  tasks:
    - command: "true"
      register: mounted
      failed_when: mounted.rc > 1
    - command: "true"
      when: mounted is undefined  # mistake
    - command: "true"
      register: all
      loop: [1]
    - debug: {msg: "{{ all.results | selectattr('rc', 'equalto', '0') | length }}"}  # mistake
