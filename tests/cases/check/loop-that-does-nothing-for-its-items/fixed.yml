- hosts: all
  vars: {web_owner: "{{ item }}"}
  tasks:
    - apt: {name: "{{ item }}"}
      loop: [wireguard, wireguard-tools]
    - copy:
        src: /srv/{{ item }}
        dest: /opt/web.d
        remote_src: true
      loop: [sum.py, parse.py]
    - user: {name: "{{ web_owner }}"}
      loop: [ann, bob]
    - {command: sync, loop: [1, 2, 3]}
