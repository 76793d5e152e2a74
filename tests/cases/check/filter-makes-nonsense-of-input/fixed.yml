- hosts: localhost
  gather_facts: false
  vars: {names: [a, b], host: gateway}
  tasks:
    - command: nproc
      register: cores
    - debug: {msg: "{{ [host] | join(',') }}"}
    - debug: {msg: "{{ names | map('upper') }}"}
    - debug: {msg: "{{ cores.stdout | int }}"}
    - debug: {msg: "{{ {'a': 1} | combine(cores.stdout | from_json) }}"}
    - debug: {msg: "{{ range(cores.stdout | int) | list }}"}
    - debug: {msg: "{{ 'A' in names | upper }}"}
