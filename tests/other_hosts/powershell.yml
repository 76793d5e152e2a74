- hosts: all
  gather_facts: false
  tasks:
    - note: {path: "{{ playbook_dir }}/ports.txt", ports: "{{ [80, 443] }}"}
      check_mode: "{{ item }}"
      loop: [true, false]
      environment: {GREETING: grüß dich}
      register: noted
    - assert:
        that:
          - noted.results | map(attribute='changed') == [true, true]
          - noted.results[1].ports == [80, 443] and noted.results[1].greeting == 'grüß dich'
          - lookup('file', 'ports.txt') == '80,443'
