uses: [units]
bases: [[name, state], [name, enabled], [name, state, enabled], [name, masked]]
values: {scope: [system], daemon_reexec: [false], no_block: [false]}
