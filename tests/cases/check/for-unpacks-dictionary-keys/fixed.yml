- hosts: localhost
  gather_facts: false
  vars: {m: {alpha: 1}}
  tasks:
    - debug: {msg: "{% for k, v in m.items() %}{{ k }}{% endfor %}"}
