- hosts: all
  tasks:
    - debug:
        msg:
          - "{{ ansible_hostname | replace('^db.*', '') }}"  # mistake
          - "{{ ansible_hostname | regex_replace('(db).*', '$1') }}"  # mistake
          - "{{ ansible_date_time.epoch | strftime('%Y') }}"  # mistake
          - "{{ hostvars['{{ inventory_hostname }}'].ansible_hostname }}"  # mistake
          - "{{ groups.all | map('extract', hostvars, 'ansible_env.HOME') }}"  # mistake
    - command: rm /tmp/*.log  # mistake
    - command: echo $(date)  # mistake
    - debug: {msg: "{{ ansible_loop.index }}"}  # mistake
      loop: [1, 2]
