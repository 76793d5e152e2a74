reset: |
  update-alternatives --remove-all demo 2>/dev/null || true; update-alternatives --remove-all x-demo 2>/dev/null || true
  touch one two three page
  add() { update-alternatives --quiet --install /w/link "$@"; }
states:
  absent: ""
  automatic: add demo /w/one 10; add demo /w/two 20 --slave /w/manual demo.1 /w/page
  manual: add demo /w/one 10; add demo /w/two 20; update-alternatives --quiet --set demo /w/one
  hyphen: add x-demo /w/one 10; add x-demo /w/two 20
watch: update-alternatives --query demo; update-alternatives --query x-demo
bases: [[name, path, link], [name, path, link, state], [name, path, state]]
values:
  name: [demo, demo, demo, demo, x-demo]
  path: [/w/one, /w/two, /w/three]
  link: [/w/link]
  priority: [10, 30]
  subcommands: [[{name: demo.1, link: /w/manual, path: /w/page}], []]
left_out: {family: it is left to the collection's module}
