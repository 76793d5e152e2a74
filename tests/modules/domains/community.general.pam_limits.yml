states:
  absent: ""
  limits: printf '# mine\n*  soft  nofile  1024\n\n@web hard nofile unlimited\n* soft nice 5\nstray\n' >f; chmod 600 f
  comment: |
    printf '* soft nofile 1024 # mine\n' >f
bases: [[domain, limit_type, limit_item, value, dest]]
values:
  domain: ["*", "*", "@web"]
  limit_type: [soft, soft, hard]
  limit_item: [nofile, nofile, nofile, nice]
  value: [1024, "10", "-1", unlimited, 4096]
  dest: [/w/f]
  comment: [" ö", ""]
