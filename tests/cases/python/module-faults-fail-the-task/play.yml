- hosts: localhost
  gather_facts: false
  tasks:
    - faulty:
        fault: "{{ item }}"
      loop: [raise, kill, chatter, warn]
      register: calls
      ignore_errors: true
    - faulty:
        fault: chatter
      vars:
        ansible_python_interpreter: /no/such/python
      register: missing
      ignore_errors: true
    - faulty:
        fault: hang
      async: 1
      poll: 1
      register: late
      ignore_errors: true
    - assert:
        that:
          - calls.results | map(attribute='failed') | list == [true, true, false, false]
          - "'on purpose' in calls.results[0].msg"
          - "'deserialization failed' in calls.results[1].msg"
          - calls.results[2].answer == 42
          - calls.results[3].warnings == ['careful']
          - "\"interpreter '/no/such/python' was not found\" in missing.msg and missing.rc == 127"
          - late is failed
