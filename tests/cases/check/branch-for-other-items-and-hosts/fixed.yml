- hosts: all
  gather_facts: false
  vars:
    steps:
      - {kind: count, value: 1}
      - {kind: names, value: [a, b]}
  tasks:
    - debug: {msg: "{{ item.value + 1 }}"}
      loop: "{{ steps }}"
      when: item.kind == 'count'
    - debug: {msg: "{% for step in steps %}{% if step.kind == 'names' %}{{ step.value | join(',') }}{% endif %}{% endfor %}"}
    - debug: {msg: "{{ listen + 1 }}"}
      when: "'web' in group_names"
