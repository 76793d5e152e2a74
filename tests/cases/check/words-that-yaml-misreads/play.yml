- hosts: localhost
  gather_facts: false
  vars:
    options:
      PermitRootLogin: no  # mistake
      Port: 22
    countries: {se: Sweden, no: Norway}  # mistake
    pythons: [3.9, 3.10]  # mistake
  tasks:
    - lineinfile: {path: /etc/ssh/sshd_config, line: "{{ item.key }} {{ item.value }}"}
      loop: "{{ options | dict2items }}"
    - command: tox -e {{ pythons | join(',') }}
      environment:
        COLOUR: off  # mistake
