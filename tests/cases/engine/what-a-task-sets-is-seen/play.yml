# A rescue sees what each item of the failed loop set, and a task's conditions see its facts above other variables.
- hosts: a
  gather_facts: false
  vars: {getent_passwd: mine}
  tasks:
    - block:
        - set_fact: {last: "{{ item }}"}
          failed_when: item == 2
          loop: [1, 2, 3]
      rescue:
        - assert:
            that:
              - ansible_failed_result.results | map(attribute='ansible_facts.last') == [1, 2, 3]
              - last is undefined
    - getent: {database: passwd, key: root}
      failed_when: getent_passwd is not mapping
    - assert: {that: getent_passwd == 'mine'}
