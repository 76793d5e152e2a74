system: alpine
setup: sh /opt/fixtures/alpine.sh
reset: sed -i '/^ops:/d; /^ann:/d' /etc/passwd /etc/group
states: {absent: "", present: addgroup -g 2000 ops, system: addgroup -S ops, primary: "addgroup -g 2000 ops; echo ann:x:2000:2000::/:/bin/sh >>/etc/passwd"}
watch: grep -h -e ^ops -e ^ann /etc/group /etc/passwd; stat -c '%n %a %u' /etc/group
bases: [[name], [name, gid]]
values: {name: [ops], gid: [2000, 2001, "1000"], gid_min: [3000], gid_max: [3500]}
left_out: {local: needs libuser}
