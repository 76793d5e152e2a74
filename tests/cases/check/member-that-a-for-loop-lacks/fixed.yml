- hosts: all
  tasks:
    - debug:
        msg: "{% for port in [80, 443] %}{{ loop.index }}={{ port }} {% endfor %}"
