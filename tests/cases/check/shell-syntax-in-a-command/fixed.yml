- hosts: all
  vars: {pattern: ssh}
  tasks:
    - command: sh -c "ps ax | grep {{ pattern | quote }}"
    - command: echo 1 \> '|' {{ pattern | upper }}
    - command:
        cmd: ssh builder make && make install
