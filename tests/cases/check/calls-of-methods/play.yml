- hosts: localhost
  gather_facts: false
  vars:
    name_parts: "{{ lookup('vars', 'inventory_hostname', default='') }}"
    ports: {http: 80}
  tasks:
    - debug:
        msg:
          - "{{ inventory_hostname.replace('.') }}"  # mistake
          - "{{ inventory_hostname.split('.', 1, 2) }}"  # mistake
          - "{{ inventory_hostname.replace('a', 1) }}"  # mistake
          - "{{ inventory_hostname.startswith(['a', 'b']) }}"  # mistake
          - "{{ ports.get('https', default=443) }}"  # mistake
          - "{{ name_parts.trim() }}"  # mistake
          - "{{ name_parts.startswith() }}"  # mistake
          - "{{ now(gmt=true) | string }}"  # mistake
          - "{{ inventory_hostname.split(sep='.') }}"
