setup: echo 'en_US.UTF-8 UTF-8' >/etc/locale.gen; locale-gen
watch: locale -a; cat /etc/locale.gen
bases: [[name]]
values:
  name: [en_US.UTF-8, en_US.utf8, [C.UTF-8, en_US.UTF-8], POSIX, xx_XX.UTF-8]
  state: [present]
