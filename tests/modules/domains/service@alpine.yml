system: alpine
setup: sh /opt/fixtures/alpine.sh
reset: rm -f /etc/runlevels/*/demo /run/openrc/started/demo
states:
  stopped: ""
  running: rc-service -q demo start
  enabled: rc-update -q add demo default
  enabled at boot and running: rc-update -q add demo boot; rc-service -q demo start
watch: ls /etc/runlevels/*/demo /run/openrc/started/demo 2>/dev/null
bases: [[name, state], [name, enabled], [name, state, enabled]]
values:
  name: [demo, demo, demo, demo, missing]
  arguments: [-q]
  pattern: [sshd]
  runlevel: [default, boot]
  sleep: [0]
  use: [auto, service]
left_out: {runlevels: for sysvinit, daemonize: for sysvinit, daemon_reexec: for systemd, scope: for systemd, no_block: for systemd}
