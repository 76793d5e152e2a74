- hosts: localhost
  gather_facts: false
  tasks:
    - command: ls
      register: r
    - debug: {var: item}
      with_items: "{{ r.stdout }}"  # mistake
