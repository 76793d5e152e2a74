- hosts: all
  tasks:
    - debug: {msg: "{{ ansible_env | combine({}, recursive=true) }}"}
    - debug: {msg: "{{ ansible_env | combine({}, list_merge='append') }}"}
    - debug: {msg: "{{ ansible_hostname | hash('sha256') }}"}
    - debug: {msg: "{{ '%s:%d' | format(ansible_hostname, 80) }}"}
    - debug: {msg: "{{ lookup('file', '/a', errors='ignore') }}"}
    - debug: {msg: "{{ item }}"}
      with_sequence: start=1 end={{ 3 if ansible_hostname == 'a' else 2 }}
    - debug: {msg: "{{ item }}"}
      with_subelements: [[{ports: [80]}], ports]
