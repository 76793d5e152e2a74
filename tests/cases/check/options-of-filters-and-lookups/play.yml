- hosts: all
  tasks:
    - debug: {msg: "{{ ansible_env | combine({}, recurse=true) }}"}  # mistake
    - debug: {msg: "{{ ansible_env | combine({}, list_merge='apend') }}"}  # mistake
    - debug: {msg: "{{ ansible_hostname | hash('sha265') }}"}  # mistake
    - debug: {msg: "{{ '%s:%d' | format(ansible_hostname) }}"}  # mistake
    - debug: {msg: "{{ lookup('file', '/a', error='ignore') }}"}  # mistake
    - debug: {msg: "{{ item }}"}
      with_sequence: start=1 stop=3  # mistake
    - debug: {msg: "{{ item }}"}
      with_subelements: [[{ports: [80]}]]  # mistake
