- hosts: localhost
  gather_facts: false
  vars:
    users:
      - {name: alice, shell: zsh}
      - {name: bob}
  tasks:
    - debug: {msg: "{{ users | map(attribute='shell') }}"}  # mistake
    - debug: {msg: "{{ users | selectattr('shell', 'eq', 'zsh') }}"}  # mistake
    - debug: {msg: "{% for user in users %}{{ user.shell }}{% endfor %}"}  # mistake
    - stat: {path: "/home/{{ item.name }}"}
      loop: "{{ users }}"
      register: homes
    - debug: {msg: "{{ homes.results | map(attribute='stat.exist') }}"}  # mistake
