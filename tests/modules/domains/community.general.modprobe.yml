# A test host cannot load modules, so it gets a /proc that lists some, and a `modprobe` that does nothing.
setup: |
  mkdir -p /run/proc /etc/modprobe.d /etc/modules-load.d "/lib/modules/$(uname -r)"
  mount --rbind /proc /run/proc; mount --make-rprivate /run/proc; mount -t tmpfs tmpfs /proc
  for name in self thread-self sys mounts filesystems 1; do ln -s /run/proc/$name /proc/$name; done
  echo 'br_netfilter 32768 0 - Live 0x0' >/proc/modules
  echo kernel/drivers/block/loop.ko >"/lib/modules/$(uname -r)/modules.builtin"
  ln -s /bin/true /usr/local/sbin/modprobe
reset: rm -f /etc/modprobe.d/* /etc/modules-load.d/*
states:
  not listed: ""
  listed: |
    printf ' br-netfilter # mine\nloop\n' >/etc/modules-load.d/mine.conf
  with options: |
    printf 'br-netfilter\nloop\n' >/etc/modules-load.d/mine.conf
    printf 'options loop a=1 # mine\noptions br-netfilter a=1 b=2\n' >/etc/modprobe.d/mine.conf
watch: grep -r '' /etc/modprobe.d /etc/modules-load.d
bases: [[name], [name, persistent]]
values:
  name: [br-netfilter, br-netfilter, loop, loop, dummy]
  state: [present, present, absent]
  params: [a=1, ""]
