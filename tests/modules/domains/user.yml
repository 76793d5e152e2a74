setup: groupadd ops; groupadd dev; mkdir /srv/skel; echo hello >/srv/skel/note
reset: userdel -f ann 2>/dev/null || true; groupdel ann 2>/dev/null || true; rm -rf /home/ann /srv/people /var/mail/ann
states:
  absent: ""
  absent too: ""
  present: useradd -m -u 2000 -s /bin/bash -c Ann ann
  without a home: useradd ann
  in groups: useradd -m -g ops -G dev,adm -p '$1$a$b' ann
  locked: useradd -m -p '!$1$a$b' -e 2030-01-01 ann
  only the group: groupadd ann
watch: |
  grep -h -e ann /etc/passwd /etc/group; grep ^ann /etc/shadow | cut -d: -f1,2,4-
  find /home/ann /srv/people -printf '%p %M %u:%g\n'
vary: [ssh_fingerprint, ssh_public_key]
bases: [[name]]
values:
  name: [ann]
  comment: [Ann, "Änn B,,,", ""]
  expires: [1893456000, -1, 0]
  group: [ops, "4", missing]
  groups: [dev, [dev, adm], "", "ops,dev"]
  home: [/home/ann, /srv/people/ann, /nonexistent/../home/ann]
  password: ["$1$a$b", "$1$c$d", "!", "*"]
  password_expire_account_disable: [5]
  password_expire_max: [90, -1]
  password_expire_min: [0, 2]
  password_expire_warn: [7, 3]
  shell: [/bin/bash, /usr/sbin/nologin]
  skeleton: [/srv/skel]
  ssh_key_bits: [1024]
  ssh_key_comment: [mine]
  ssh_key_file: [.ssh/other]
  ssh_key_type: [ed25519]
  uid: [2000, 2001, 1000]
  uid_min: [3000]
  uid_max: [3500]
  umask: ["077"]
left_out:
  {authorization: Solaris, profile: Solaris, role: Solaris, hidden: macOS, login_class: BSD, seuser: SELinux, local: needs libuser, ssh_key_passphrase: slow}
