reset: groupdel -f ops 2>/dev/null || true; sed -i /^ann:/d /etc/passwd
states: {absent: "", present: groupadd -g 2000 ops, system: groupadd -r ops, primary: "groupadd -g 2000 ops; echo ann:x:2000:2000::/:/bin/sh >>/etc/passwd"}
watch: grep -h -e ^ops -e ^ann /etc/group /etc/gshadow /etc/passwd
bases: [[name]]
values: {name: [ops], gid: [2000, 2001, "1000"], gid_min: [3000], gid_max: [3500]}
left_out: {local: needs libuser}
