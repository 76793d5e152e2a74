- hosts: all
  vars:
    cluster_address: 192.0.2.1
  tasks:
    - set_fact: {node_address: "{{ cluster_address }}"}
    - debug: {msg: "{{ hostvars[item].node_adress }} {{ hostvars[item].group_names }}"}  # mistake
      loop: "{{ ansible_play_hosts }}"
