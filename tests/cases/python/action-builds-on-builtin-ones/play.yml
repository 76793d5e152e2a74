- hosts: localhost
  gather_facts: false
  vars:
    name_of: world
    greeting: "hello {{ name_of | reverse_text }}"
  tasks:
    - write_greeting:
        dest: "{{ playbook_dir }}/greeting"
      loop: [first, again]
      register: written
    - write_greeting:
        dest: "{{ playbook_dir }}/checked"
      check_mode: true
    - probe:
      environment:
        GIVEN: 7
      register: probed
    - probe:
        refuse: true
      register: refused
      ignore_errors: true
    - assert:
        that:
          - written.results | map(attribute='changed') | list == [true, false]
          - lookup('file', 'greeting') == 'hello dlrow'
          - (playbook_dir ~ '/checked') is not exists
          - probed.shell == 'low' and probed.module == '7' and probed.host == 'localhost'
          - from_action == 5
          - refused.why == 'asked to' and 'refused' in refused.msg
