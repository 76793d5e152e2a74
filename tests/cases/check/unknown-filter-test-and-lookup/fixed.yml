- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "{{ 'a' | upper }}"}
    - debug: {msg: "{{ [] | length == 0 }}"}
    - debug: {msg: "{{ lookup('env', 'HOME') }}"}
    - debug: {msg: "{{ {} | json_query('a') }} {{ lookup('dig', 'example.org') }}"}
