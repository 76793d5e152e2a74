- hosts: localhost
  gather_facts: false
  tasks:
    - command: cat /proc/self/status
      register: status
      changed_when: false
    - assert:
        that:
          - status.stdout is not search('THP_enabled:\s+0')
          - lookup('pipe', 'cat /proc/self/status') is not search('THP_enabled:\s+0')
