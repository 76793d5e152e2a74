- hosts: localhost
  gather_facts: false
  vars:
    users:
      - {name: alice, shell: zsh}
      - {name: bob}
  tasks:
    - debug: {msg: "{{ users | map(attribute='shell') | select('defined') }}"}
    - debug: {msg: "{{ users | selectattr('shell', 'defined') | selectattr('shell', 'eq', 'zsh') }}"}
    - debug: {msg: "{% for user in users %}{{ user.shell | default('sh') }}{% endfor %}"}
    - stat: {path: "/home/{{ item.name }}"}
      loop: "{{ users }}"
      register: homes
    - debug: {msg: "{{ homes.results | map(attribute='stat.exists') }}"}
