fresh_host: true
watch: |
  grep -h -e ^ann -e ^bo -e ^ops -e ^dev /etc/passwd /etc/group
  grep -h -e ^ann -e ^bo /etc/shadow | cut -d: -f1,2,4-
  find /home/ann /srv/people -printf '%p %M %u:%g\n'
steps:
  - {name: a group, group: {name: ops, gid: 3000}}
  - {name: a system group, group: {name: dev, system: true}}
  - {name: another id, group: {name: ops, gid: 3001}}
  - {name: an id that is taken, group: {name: dev, gid: 3001}, ignore: [rc]}
  - name: a user
    user: {name: ann, uid: 3100, comment: Ann É, groups: "ops,dev", shell: /bin/bash, password: "$1$salt$qJH7.N4xYta3aEG/dfqo/0", expires: 4102444800}
  - {name: fewer groups, user: {name: ann, groups: [3001]}}
  - {name: one more group, user: {name: ann, groups: dev, append: true}}
  - {name: no such group, user: {name: ann, group: none}}
  - {name: lock and age, user: {name: ann, password_lock: true, password_expire_max: 90, expires: -1}}
  - {name: a new password, user: {name: ann, password: "*", password_lock: false}}
  - {name: only a new account's password, user: {name: ann, password: "!", update_password: on_create}}
  - {name: a key, user: {name: ann, generate_ssh_key: true, ssh_key_type: ed25519}, vary: [ssh_fingerprint, ssh_public_key]}
  - {name: a home with no parent, user: {name: bo, group: ops, home: /srv/people/bo, system: true}, vary: [stderr, stderr_lines]}
  - {name: a moved home, user: {name: bo, home: /srv/people/bob, move_home: true}}
  - {name: a lost home, user: {name: bo}, before: rm -r /srv/people/bob}
  - {name: an entry, getent: {database: passwd, key: bo}}
  - {name: a missing entry, getent: {database: group, key: none, fail_key: false}, vary: [msg]}
  - {name: a removal, user: {name: ann, state: absent, remove: true}}
  - {name: a group that is in use, group: {name: ops, state: absent}, ignore: [rc]}
