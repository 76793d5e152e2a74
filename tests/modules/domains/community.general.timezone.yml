reset: timedatectl set-timezone Asia/Tokyo; echo Asia/Tokyo >/etc/timezone
states:
  set: ""
  no file: rm /etc/timezone
  other file: echo Etc/UTC >/etc/timezone
watch: readlink /etc/localtime; cat /etc/timezone
bases: [[name]]
values:
  name: [Asia/Tokyo, Asia/Tokyo, Asia/Tokyo, Asia/Tokyo, Europe/Oslo, Nowhere]
left_out: {hwclock: it is left to the collection's module}
