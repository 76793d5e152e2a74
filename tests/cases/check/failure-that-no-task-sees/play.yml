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
