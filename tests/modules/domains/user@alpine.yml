system: alpine
setup: sh /opt/fixtures/alpine.sh; addgroup ops; addgroup dev; mkdir -p /srv/skel; echo hello >/srv/skel/note
reset: sed -i '/^ann:/d; s/:ann$/:/' /etc/passwd /etc/shadow /etc/group; rm -rf /home/ann /srv/people
states:
  absent: ""
  present: adduser -D -u 2000 -s /bin/sh -g Ann ann
  without a home: adduser -D -H ann
  in groups: adduser -D -G ops ann; adduser ann dev; echo 'ann:$1$a$b' | chpasswd -e 2>/dev/null
  locked: adduser -D ann; echo 'ann:!$1$a$b' | chpasswd -e 2>/dev/null
watch: |
  grep -h -e ann /etc/passwd /etc/group; grep ^ann /etc/shadow | cut -d: -f1,2,4-
  find /home/ann /srv/people -printf '%p %M %u:%g\n'; stat -c '%n %a %u' /etc/passwd
bases: [[name], [name, groups], [name, password]]
values:
  name: [ann]
  comment: [Ann, "Änn B,,,", ""]
  expires: [1893456000]
  group: [ops, "4", missing]
  groups: [dev, [dev, adm], "", "ops,dev"]
  home: [/home/ann, /srv/people/ann]
  password: ["$1$a$b", "$1$c$d", "!", "*"]
  password_expire_account_disable: [5]
  shell: [/bin/sh, /sbin/nologin]
  skeleton: [/srv/skel]
  uid: [2000, 2001]
  uid_min: [3000]
  uid_max: [3500]
  umask: ["077"]
left_out:
  authorization: Solaris
  profile: Solaris
  role: Solaris
  hidden: macOS
  login_class: BSD
  seuser: SELinux
  local: needs libuser
  password_expire_max: needs chage
  password_expire_min: needs chage
  password_expire_warn: needs chage
  generate_ssh_key: needs ssh-keygen
  ssh_key_bits: needs ssh-keygen
  ssh_key_comment: needs ssh-keygen
  ssh_key_file: needs ssh-keygen
  ssh_key_type: needs ssh-keygen
  ssh_key_passphrase: needs ssh-keygen
