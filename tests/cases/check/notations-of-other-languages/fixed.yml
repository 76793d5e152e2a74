- hosts: all
  tasks:
    - debug:
        msg:
          - "{{ ansible_hostname | regex_replace('^db.*', '') }}"
          - "{{ ansible_hostname | regex_replace('(db).*', '$') }}"
          - "{{ '%Y' | strftime(ansible_date_time.epoch) }}"
          - "{{ hostvars[inventory_hostname].ansible_hostname }}"
          - "{{ groups.all | map('extract', hostvars, ['ansible_env', 'HOME']) }}"
    - command: find /tmp -name *.log
    - command: sh -c 'echo $(date)'
    - debug: {msg: "{{ item }}"}
      loop: [1, 2]
