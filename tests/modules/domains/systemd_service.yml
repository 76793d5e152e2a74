uses: [units]
bases: [[name, state], [name, enabled], [name, state, enabled], [name, masked]]
values: {scope: [system], daemon_reexec: [false], no_block: [false]}
faults:
  a mask through an alias: {state: enabled, args: {name: other, enabled: false, masked: true}}
