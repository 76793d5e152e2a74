- hosts: all
  tasks:
    - {command: id web, register: account, failed_when: false}
    - user: {name: web}
      when: account.rc != 0
    - block:
        - {command: id db, register: other}
      always:
        - user: {name: db}
          when: other is failed
    - {command: id, register: own}
    - {fail: , when: own.rc != 0}
    - {command: id ann, register: ann, failed_when: false}
    - ping:
      when: ann.rc != 0
    - {stat: {path: /a}, register: file}
    - ping:
      when: file.stat.exists
    - command: id bob
      register: bob
      failed_when: false
      until: bob.rc == 0
    - block:
        - {command: renew, changed_when: false}
      notify: Reload
  handlers:
    - {name: Reload, ping: }
