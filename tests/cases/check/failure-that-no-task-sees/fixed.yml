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
