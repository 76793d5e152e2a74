- hosts: all
  vars: {pattern: ssh}
  tasks:
    - command: ps ax | grep {{ pattern }}  # mistake
    - command: echo 1 > /proc/sys/vm/drop_caches  # mistake
    - command:
        cmd: make && make install  # mistake
