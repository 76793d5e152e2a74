- hosts: localhost
  gather_facts: false
  tasks:
    - shell: echo x >> tries && grep -c x tries
      register: tries
      until: tries.stdout | int == 3
      retries: 5
      delay: 0
    - command: "false"
      register: hopeless
      retries: 2
      delay: 0
      ignore_errors: true
    - command: sh -c 'exit 3'
      register: judged
      changed_when: judged.rc == 0
      failed_when: _task.result.rc > 3
    - command: echo 7
      register: {number: _task.result.stdout | int, whole: _task.result}
    - assert:
        that:
          - tries.attempts == 3 and tries is success
          - hopeless.attempts == 2 and hopeless is failed
          - judged is not changed and judged is not failed and judged.failed_when_result is false
          - number == 7 and whole.rc == 0
