uses: [rpms]
system: fedora
faults:
  only the reason changes: {state: newest, args: {name: demo-l*, state: installed}}
