uses: [attributes, paths]
setup: mkdir /srv/parts; cd /srv/parts; echo one >10-a; printf two >20-b.conf; echo hidden >.c; touch 30-empty; mkdir sub
controller: mkdir parts; echo one >parts/10-a; printf two >parts/20-b.conf
bases: [[src, dest]]
ignore: [src, after_header, before_header]
values:
  src: [/srv/parts, /srv/parts, /srv/parts/, parts]
  dest: [/w/f]
  delimiter: ["---", "#\\n", "ö\n"]
  regexp: ["\\.conf$", nowhere]
  validate: [test -s %s, grep -q old %s]
