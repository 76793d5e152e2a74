- hosts: localhost
  gather_facts: false
  vars:
    n: 1
    big: "{% if n > 5 %}true{% else %}false{% endif %}"
  tasks:
    - debug:
        msg: "{{ 'a' if big else 'b' }}"  # mistake
