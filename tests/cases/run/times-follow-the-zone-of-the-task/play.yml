# A command's `start` is in the time zone of the task's `environment`.
- hosts: localhost
  gather_facts: false
  tasks:
    - command: date +%s
      environment: {TZ: XYZ-9}
      register: clock
    - assert:
        that: ((clock.start | to_datetime('%Y-%m-%d %H:%M:%S.%f') - epoch).total_seconds() - 9 * 3600 - clock.stdout | int) | abs < 600
      vars:
        epoch: "{{ '1970-01-01 00:00:00' | to_datetime }}"
