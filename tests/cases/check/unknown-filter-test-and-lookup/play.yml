- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "{{ 'a' | to_upper }}"}  # mistake
    - debug: {msg: "{{ [] is empty }}"}  # mistake
    - debug: {msg: "{{ lookup('environment', 'HOME') }}"}  # mistake
    - debug: {msg: "{{ {} | json_query('a') }} {{ lookup('dig', 'example.org') }}"}
