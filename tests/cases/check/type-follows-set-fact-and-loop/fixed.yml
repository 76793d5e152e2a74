- hosts: localhost
  gather_facts: false
  tasks:
    - command: nproc
      register: probe
    - set_fact:
        cores: "{{ probe.stdout | trim }}"
    - debug:
        msg: "{{ item.share | int * 1.5 }}"
      loop:
        - {name: web, share: "{{ cores }}"}
