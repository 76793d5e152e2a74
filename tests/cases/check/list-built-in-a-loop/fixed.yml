- hosts: localhost
  gather_facts: false
  vars: {names: []}
  tasks:
    - set_fact: {names: "{{ names + [item] }}"}
      loop: [a, b]
    - debug: {msg: a}
      when: names | length > 0
