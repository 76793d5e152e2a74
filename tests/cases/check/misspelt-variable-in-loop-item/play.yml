- hosts: localhost
  gather_facts: false
  vars: {first_dir: /a}
  tasks:
    - debug: {msg: "{{ item.p }}"}
      loop:
        - {p: "{{ frist_dir }}"}  # mistake
