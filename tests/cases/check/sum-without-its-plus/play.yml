- hosts: all
  vars: {base_packages: [git], more_packages: [vim]}
  tasks:
    - debug:
        msg: "{{ base_packages | default([]) (more_packages | sort) }}"  # mistake
