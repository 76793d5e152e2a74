- hosts: all
  tasks:
    - {command: id web, register: account}
    - user: {name: web}
      when: account.rc != 0  # mistake
    - {command: id db, register: other}
    - user: {name: db}
      when: other is failed  # mistake
    - {command: id, register: own}
    - {fail: , when: own.rc != 0}
    - {command: id ann, register: ann, failed_when: false}
    - ping:
      when: ann is failed  # mistake
    - {stat: {path: /a}, register: file}
    - ping:
      when: file.changed  # mistake
    - command: id bob
      register: bob
      failed_when: false
      until: bob is succeeded  # mistake
    - command: renew
      changed_when: false
      notify: Reload  # mistake
  handlers:
    - {name: Reload, ping: }
