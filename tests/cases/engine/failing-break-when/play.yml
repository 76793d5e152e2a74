- hosts: localhost
  gather_facts: false
  tasks:
    - ping: {data: crash}
      loop: [1, 2]
      loop_control: {break_when: 1 / 0}
      ignore_errors: true
      register: crashed
    - assert:
        that:
          - crashed.results | length == 1 and crashed.results[0].msg is search('boom')
          - crashed.results[0].break_when_result is search('division by zero')
