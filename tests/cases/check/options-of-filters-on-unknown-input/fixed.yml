- hosts: localhost
  gather_facts: false
  tasks:
    - command: echo 1
      register: out
    - debug:
        msg:
          - "{{ out.rc | round(1, 'ceil') }}"
          - "{{ out.stdout | urlsplit('hostname') }}"
          - "{{ out.stdout | comment('plain') }}"
          - "{{ out | to_nice_yaml(indent=2) }}"
          - "{{ out.stdout is version('1', operator='>=') }}"
          - "{{ out.stdout | password_hash('sha512') }}"
          - "{{ lookup('password', '/dev/null length=8') }}"
