- hosts: localhost
  gather_facts: false
  tasks:
    - command: echo 1
      register: out
    - debug:
        msg:
          - "{{ out.rc | round(1, 'up') }}"  # mistake
          - "{{ out.stdout | urlsplit('host') }}"  # mistake
          - "{{ out.stdout | comment('shell') }}"  # mistake
          - "{{ out | to_nice_yaml(ident=2) }}"  # mistake
          - "{{ out.stdout is version('1', operator='=>') }}"  # mistake
          - "{{ out.stdout | password_hash('sha-512') }}"  # mistake
          - "{{ lookup('password', '/dev/null lenght=8') }}"  # mistake
