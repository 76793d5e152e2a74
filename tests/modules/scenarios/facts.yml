fresh_host: true
setup: |
  ip link add br-0 address 02:00:00:00:00:01 type bridge
  ip address add 192.0.2.1/24 brd + dev br-0
  ip address add 192.0.2.2/24 dev br-0 label br-0:web
  ip address add 192.0.2.3/24 dev br-0
  ip address add 2001:db8::1/64 dev br-0
  printf 'search a b\nnameserver 192.0.2.9\noptions ndots:2 rotate\n' >/etc/resolv.conf
  printf '[DEFAULT]\nbase = /srv\n[App]\nPath: %%(base)s/app\n  more\n' >ini.fact
  printf '#!/bin/sh\necho [1, 2.0]\n' >list.fact
  chmod 755 list.fact
  printf '%s\n' 'UUID=1234 /mnt/a\040b ext4 defaults 0 2' >fstab
watch: cat /etc/hostname /proc/sys/kernel/hostname
steps:
  - {name: identity, setup: {filter: [os_family, distribution, distribution_file_*, distribution_release, "*_mgr", user_*, fqdn, domain, dns, lsb]}}
  - {name: a subset, setup: {gather_subset: "!all,!min,pkg_mgr,nvme,!nvme", filter: "*[gnp][rnp]"}}
  - {name: a wrong subset, setup: {gather_subset: none}, vary: [msg]}
  - {name: local facts, setup: {gather_subset: "!all", fact_path: /w, filter: local}}
  - {name: addresses, setup: {gather_subset: network, filter: [br_0*, lo]}, ignore: [speed]}
  - {name: configured mounts, mount_facts: {sources: /w/fstab}}
  - {name: a name, hostname: {name: web.example.org}}
