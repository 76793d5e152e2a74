- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ 'open' if allow_guests else 'closed' }}"  # mistake
