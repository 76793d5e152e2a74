- hosts: localhost
  gather_facts: false
  vars:
    size: auto
  tasks:
    - debug:
        msg: "{{ size if size is string else size + 1 }}"
    - debug:
        msg: "{{ size + 1 }}"
      when: size != "auto"
    - debug:
        msg: "{{ size + 1 }}"  # mistake
