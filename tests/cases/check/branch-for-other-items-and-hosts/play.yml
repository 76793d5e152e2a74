- hosts: all
  gather_facts: false
  vars:
    steps:
      - {kind: count, value: 1}
      - {kind: names, value: [a, b]}
  tasks:
    - debug: {msg: "{{ item.value + 1 }}"}  # mistake
      loop: "{{ steps }}"
      when: item.kind == 'names'
    - debug: {msg: "{% for step in steps %}{% if step.kind == 'names' %}{{ step.value | join(',') }}{% endif %}{% endfor %}"}
    - debug: {msg: "{{ listen + 1 }}"}  # mistake
      when: "'db' in group_names"
