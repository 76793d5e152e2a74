- hosts: all
  vars: {ports: {http: 80}, is_public: false}
  tasks:
    - debug:
        msg:
          - "{% for port in ports %}{{ loop.index0 == 0 }}{% endfor %}"
          - "{% if ansible_domain %}a{% elif ansible_fqdn %}b{% endif %}"
          - "{{ is_public | default(true) }}"
          - "{{ is_public | lower == 'true' }}"
          - "{% for name, port in ports.items() %}{{ port }}{% endfor %}"
