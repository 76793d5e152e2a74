- hosts: all
  vars: {ports: {http: 80}, is_public: false}
  tasks:
    - debug:
        msg:
          - "{% for port in ports %}{{ loop.index == 0 }}{% endfor %}"  # mistake
          - "{% if ansible_domain %}a{% elif ansible_domain %}b{% endif %}"  # mistake
          - "{{ is_public | default(true, true) }}"  # mistake
          - "{{ is_public | lower == true }}"  # mistake
          - "{% for name, port in ports | dict2items %}{{ port }}{% endfor %}"  # mistake
