setup: |
  printf '#!/bin/sh\n### BEGIN INIT INFO\n# Provides: old\n# Default-Start: 2 3\n# Default-Stop: 0\n### END INIT INFO\n' >/etc/init.d/old
  echo 'case $1 in start|restart) echo "$*" >/w/up ;; stop) rm -f /w/up ;; status) test -e /w/up || exit 3 ;; esac' >>/etc/init.d/old
  chmod 755 /etc/init.d/old
reset: rm -f /etc/rc?.d/*old
states: {stopped: "", running: touch up, enabled: update-rc.d old defaults}
watch: ls /etc/rc?.d/*old
bases: [[name, state], [name, enabled], [name, state, enabled]]
values: {name: [old, old, old, missing], arguments: [now], pattern: [sshd], runlevels: [[2], [3, 4]], sleep: [0], daemonize: [false]}
