- hosts: localhost
  gather_facts: false
  vars: {u: [{name: a, keys_: [k]}]}
  tasks:
    - debug: {msg: "{{ item.0.name }}"}
      with_subelements: ["{{ u }}", keys_]
