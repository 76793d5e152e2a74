fresh_host: true
vary: [status]
watch: cd /etc/systemd/system; ls -d *demo* */*demo*; systemctl is-active demo demo@a; cat /w/log
setup: |
  cd /usr/lib/systemd/system
  unit() { printf '[Service]\nExecStart=/bin/sleep 999\n%b' "$2" >"$1.service"; }
  wanted='[Install]\nWantedBy=multi-user.target\n'
  unit demo "$wanted"
  ln -s demo.service demo-alias.service
  unit demo@ "$wanted"
  unit demo-static ''
  unit demo-also '[Install]\nAlso=demo-also.timer\n'
  printf '[Timer]\nOnBootSec=1y\n[Install]\nWantedBy=timers.target\n' >demo-also.timer
  cat >/etc/init.d/demo-old <<'END'
  #!/bin/sh
  ### BEGIN INIT INFO
  # Provides: demo-old
  # Default-Start: 2 3
  # Default-Stop: 0
  ### END INIT INFO
  echo "$*" >>/w/log
  END
  chmod 755 /etc/init.d/demo-old
  systemctl daemon-reload
steps:
  - {name: enable by an alias that the package ships, systemd: {name: demo-alias, enabled: true, state: started}}
  - {name: disable by it, systemd: {name: demo-alias, enabled: false, state: stopped}}
  - {name: an instance named by a variable, systemd: {name: demo@$WHO, enabled: true, state: started}, environment: {WHO: a}}
  - {name: its template, systemd: {name: demo@, enabled: true}}
  - {name: another instance, systemd: {name: demo@b, enabled: false}}
  - {name: enabled until the next boot, before: systemctl enable --runtime demo, systemd: {name: demo, enabled: true}}
  - {name: a static unit, systemd: {name: demo-static, enabled: true}}
  - {name: enable through Also, systemd: {name: demo-also, enabled: true}}
  - {name: disable through Also, systemd: {name: demo-also, enabled: false}}
  - {name: enable a generated unit, systemd: {name: demo-old, enabled: true}}
  - {name: disable a generated unit, systemd: {name: demo-old, enabled: false}}
  - name: arguments with a variable
    sysvinit: {name: demo-old, state: started, pattern: no-such-process, args: $WHO ~root}
    environment: {WHO: a}
    ignore: [warnings]
  - {name: a key with a variable, getent: {database: passwd, key: $WHO}, environment: {WHO: root}}
