- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ listen_port }}"
      when: "'web' in group_names"
    - debug:
        msg: "{% if listen_port is defined %}{{ listen_port + 1 }}{% endif %}"
    - debug:
        msg: "{{ data_folder }}"
      when: "'db' in group_names"
