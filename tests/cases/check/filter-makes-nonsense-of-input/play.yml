- hosts: localhost
  gather_facts: false
  vars: {names: [a, b], host: gateway}
  tasks:
    - command: nproc
      register: cores
    - debug: {msg: "{{ host | join(',') }}"}  # mistake
    - debug: {msg: "{{ names | upper }}"}  # mistake
    - debug: {msg: "{{ cores | int }}"}  # mistake
    - debug: {msg: "{{ {'a': 1} | combine(cores.stdout) }}"}  # mistake
    - debug: {msg: "{{ range(cores.stdout) | list }}"}  # mistake
    - debug: {msg: "{{ 'A' in names | upper }}"}
