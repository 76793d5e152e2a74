- hosts: localhost
  gather_facts: false
  tasks:
    - command: nproc
      register: probe
    - set_fact:
        cores: "{{ probe.stdout | trim }}"
    - debug:
        msg: "{{ item.share * 1.5 }}"  # mistake
      loop:
        - {name: web, share: "{{ cores }}"}
