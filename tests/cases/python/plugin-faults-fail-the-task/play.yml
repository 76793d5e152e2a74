# Ansible gives up the whole run when a plugin ends its process; here that fails one task.
- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ item | misbehave }}"
      loop: [raise, exit, die, print]
      register: calls
      ignore_errors: true
    - hang:
      timeout: 1
      register: hung
      ignore_errors: true
    - assert:
        that:
          - calls.results | map(attribute='failed') | list == [true, true, true, false]
          - "'on purpose' in calls.results[0].msg"
          - "'ended unexpectedly' in calls.results[2].msg"
          - hung.timedout is defined
          - "'print' | misbehave == 'print'"
