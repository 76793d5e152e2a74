- hosts: all
  vars: {web_owner: "{{ item }}"}
  tasks:
    - apt: {name: wireguard}
      loop: [wireguard, wireguard-tools]  # mistake
    - copy:
        src: /srv/{{ item }}
        dest: /opt/sum.py  # mistake
        remote_src: true
      loop: [sum.py, parse.py]
    - user: {name: "{{ web_owner }}"}
      loop: [ann, bob]
    - {command: sync, loop: [1, 2, 3]}
