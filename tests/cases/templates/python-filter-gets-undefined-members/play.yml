# A member that a Python filter does not read cannot fail it, and `omit` comes back as it went in.
- hosts: localhost
  gather_facts: false
  vars:
    services:
      web: {enabled: true, image: "{{ missing }}", port: 80}
      db: {enabled: false, image: "{{ 1 / 0 }}"}
    undecided:
      web: {enabled: "{{ missing }}"}
  tasks:
    - set_fact:
        sparse: {a: "{{ '' | or_else(omit) }}", b: 1}
    - assert:
        that:
          - services | enabled | list == ['web']
          - (services | enabled).web.port == 80
          - (services | enabled).web.image is undefined
          - undecided | enabled is undefined
          - missing | or_else(1) is undefined
          - sparse | list == ['b']
