uses: [rpms]
system: rocky
faults:
  a downgrade names both versions: {state: between, args: {name: demo-app-1.0-1.noarch, allow_downgrade: true}}
