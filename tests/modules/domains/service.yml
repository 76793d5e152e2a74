uses: [units]
bases: [[name, state], [name, enabled], [name, state, enabled]]
values: {arguments: [--now], pattern: [sleep], runlevel: [default], sleep: [0], use: [auto, service, systemd]}
left_out: {runlevels: for sysvinit, daemonize: for sysvinit, daemon_reexec: slow, scope: needs a session, no_block: leaves a race}
