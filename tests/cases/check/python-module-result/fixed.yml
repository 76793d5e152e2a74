- hosts: localhost
  gather_facts: false
  tasks:
    - note: {text: a}
      register: n
    - debug: {msg: "{{ n.digest }}"}
