- hosts: localhost
  gather_facts: false
  vars:
    options:
      PermitRootLogin: "no"
      Port: 22
    countries: {se: Sweden, "no": Norway}
    pythons: [3.9, "3.10"]
  tasks:
    - lineinfile: {path: /etc/ssh/sshd_config, line: "{{ item.key }} {{ item.value }}"}
      loop: "{{ options | dict2items }}"
    - command: tox -e {{ pythons | join(',') }}
      environment:
        COLOUR: "off"
