- hosts: localhost
  gather_facts: false
  tasks:
    - command: id
      register: account
      when: lookup('env', 'A') != '' and lookup('env', 'B') != ''
    - debug: {msg: found}
      when: lookup('env', 'A') != '' and account.rc == 0 and lookup('env', 'B') != ''  # mistake
    - debug: {msg: "{{ account.stdout }}"}
      when:
        - lookup('env', 'B') != ''
        - lookup('env', 'A') != ''
