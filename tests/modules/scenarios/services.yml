fresh_host: true
vary: [status]
watch: for unit in demo broken; do echo $unit $(systemctl is-enabled $unit) $(systemctl is-active $unit); done; ls /etc/rc2.d
setup: |
  printf '[Service]\nExecStart=/bin/sleep 999\nExecReload=/bin/true\n[Install]\nWantedBy=multi-user.target\n' >/usr/lib/systemd/system/demo.service
  printf '[Service]\nType=oneshot\nExecStart=/bin/sh -c "echo no such port; exit 1"\n' >/usr/lib/systemd/system/broken.service
  cat >/etc/init.d/old <<'END'
  #!/bin/sh
  ### BEGIN INIT INFO
  # Provides: old
  # Default-Start: 2 3
  # Default-Stop: 0
  ### END INIT INFO
  case $1 in start) echo "$*" >/w/up ;; stop) rm -f /w/up ;; esac
  END
  chmod 755 /etc/init.d/old
steps:
  - {name: start and enable, systemd_service: {name: demo, state: started, enabled: true, daemon_reload: true}}
  - {name: reload, service: {name: demo, state: reloaded}}
  - {name: a link removed by hand, systemd: {name: demo, enabled: true}, before: rm /etc/systemd/system/*.wants/demo.service}
  - {name: stop and mask, systemd: {name: demo.service, state: stopped, enabled: false, masked: true}, vary: [check]}
  - {name: unmask, systemd: {name: demo, masked: false}, ignore: [host_state]}
  - {name: the general module, service: {name: demo, state: started, enabled: true, use: service}, ignore: [host_state]}
  - {name: no such unit, service: {name: none, state: started}}
  - {name: a failure, systemd: {name: broken, state: started}, vary: [msg]}
  - {name: an init script, sysvinit: {name: old, enabled: true, state: started, pattern: no-such-process, args: a b}, ignore: [warnings]}
