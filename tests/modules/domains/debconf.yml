reset: echo PURGE | debconf-communicate demo >/dev/null || true
states: {absent: "", set: echo 'demo demo/q string old' | debconf-set-selections, switch: echo 'demo demo/q boolean true' | debconf-set-selections}
watch: debconf-show demo
bases: [[name], [name, question, vtype, value], [name, question, vtype, value], [name, question, vtype, value]]
values: {name: [demo], question: [demo/q], value: [old, new ö, true, "", [a, b]], vtype: [string, boolean, select, multiselect]}
faults:
  a list for a string: {state: absent, args: {name: demo, question: demo/q, vtype: string, value: [a, b]}}
