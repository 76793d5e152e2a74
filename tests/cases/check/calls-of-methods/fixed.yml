- hosts: localhost
  gather_facts: false
  vars:
    name_parts: "{{ lookup('vars', 'inventory_hostname', default='') }}"
    ports: {http: 80}
  tasks:
    - debug:
        msg:
          - "{{ inventory_hostname.replace('.', '-') }}"
          - "{{ inventory_hostname.split('.', 1) }}"
          - "{{ inventory_hostname.replace('a', '1') }}"
          - "{{ inventory_hostname.startswith(('a', 'b')) }}"
          - "{{ ports.get('https', 443) }}"
          - "{{ name_parts.strip() }}"
          - "{{ name_parts.startswith('a') }}"
          - "{{ now(utc=true) | string }}"
          - "{{ inventory_hostname.split(sep='.') }}"
