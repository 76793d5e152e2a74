- hosts: localhost
  gather_facts: false
  vars:
    limits: {memory: {soft: 5}}
  tasks:
    - assert: {that: "limits == {'cpu': 1, 'memory': {'soft': 5, 'hard': 2}, 'disk': 9}"}
      vars:
        limits: {disk: 9}
