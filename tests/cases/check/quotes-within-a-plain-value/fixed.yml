- hosts: localhost
  gather_facts: false
  vars:
    site_domain: example.org
    site_names:
      - "www.{{ site_domain }}"
      - release a=stable
      - "{{ site_domain }}"
      - tar -xf "{{ site_domain }}".tar
  tasks:
    - debug: {msg: "{{ site_names }}"}
    - debug: {msg: "{{ site_domain | default('web') }}"}
    - debug: {msg: member}
      when: group_names | intersect(['a', 'b']) | length > 0
