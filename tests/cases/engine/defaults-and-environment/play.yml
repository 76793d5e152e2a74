- hosts: localhost
  gather_facts: false
  environment: {OUTER: 1, INNER: outer}
  module_defaults:
    debug: {msg: by default}
  tasks:
    - debug: {msg: "{{ omit }}"}
      register: omitted
    - debug:
      register: defaulted
    - shell: echo "$OUTER $INNER ${GONE-unset}"
      environment: {INNER: true, GONE: "{{ omit }}"}
      register: shown
    - command: sleep 5
      timeout: 1
      ignore_errors: true
      register: slow
    - assert:
        that:
          - omitted.msg == 'Hello world!' and defaulted.msg == 'by default'
          - shown.stdout == '1 True unset'
          - slow is failed and slow.timedout.period == 1
