reset: mountpoint -q /mnt || mount -t tmpfs tmpfs /mnt
states:
  empty: touch fstab
  entries: printf '# mine\ntmpfs  /mnt  tmpfs  defaults  0 0\n/dev/a none swap sw 0 0\n\n/dev/b /srv/a\\040b ext4 ro 0 2' >fstab
  short entries: |
    printf 'tmpfs /mnt tmpfs defaults\n/dev/a /srv/a\\040b ext4 defaults 0 0 # mine\n' >fstab; chmod 600 fstab
  link: echo 'tmpfs /mnt tmpfs ro 0 0' >t; ln -s t fstab
bases: [[path, src, fstype, state, fstab]]
values:
  path: [/mnt, /mnt, /srv/a b, none]
  src: [tmpfs, tmpfs, /dev/a]
  fstype: [tmpfs, tmpfs, swap]
  state: [present, present, present, present, mounted, absent_from_fstab, absent_from_fstab, unmounted]
  fstab: [/w/fstab]
  opts: [ro, "noauto,size=1m"]
  dump: [1]
  passno: ["2"]
left_out: {opts_no_log: it is left to the collection's module}
