- hosts: localhost
  gather_facts: false
  vars:
    site_domain: example.org
    site_names:
      - www."{{ site_domain }}"  # mistake
      - release a=stable'  # mistake
      - '{{ "site_domain" }}'  # mistake
      - tar -xf "{{ site_domain }}".tar
  tasks:
    - debug: {msg: "{{ site_names }}"}
    - debug: {msg: "{{ namespace | default('web') }}"}  # mistake
    - debug: {msg: member}
      when: "['a', 'b'] in group_names"  # mistake
