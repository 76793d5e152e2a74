- hosts: all
  vars:
    cluster_address: 192.0.2.1
  tasks:
    - set_fact: {node_address: "{{ cluster_address }}"}
    - debug: {msg: "{{ hostvars[item].node_address }} {{ hostvars[item].group_names }}"}
      loop: "{{ ansible_play_hosts }}"
