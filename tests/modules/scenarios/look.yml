setup: |
  mkdir -p d/sub/deep d/.git2; echo 'key = value' > d/a.conf; seq 1000 > d/b.log; : > d/.hidden; echo c > d/sub/c.conf
  echo e > d/sub/deep/e.conf; chmod 600 d/b.log; touch -d '10 days ago' d/b.log; ln -s sub d/link; ln -s gone broken
  mkfifo pipe; printf 'a\0\377' > binary
steps:
  - {name: stat a file, stat: {path: /w/d/a.conf, checksum_algorithm: sha256}}
  - {name: stat an empty file, stat: {path: /w/d/.hidden, get_attributes: false, get_selinux_context: true}}
  - {name: stat a link, stat: {path: /w/d/link}}
  - {name: stat through a link, stat: {path: /w/d/link, follow: true}}
  - {name: stat a broken link, stat: {path: /w/broken}}
  - {name: stat a pipe, stat: {path: /w/pipe}}
  - {name: stat nothing, stat: {path: /w/none}}
  - {name: stat below a file, stat: {path: /w/binary/x}}
  - {name: slurp, slurp: {src: /w/binary}}
  - {name: slurp text, slurp: {src: /w/d/a.conf, armor: false}}
  - {name: slurp a directory, slurp: {src: /w/d}}
  - {name: find by name, find: {paths: /w/d, patterns: "*.conf,*.log", excludes: "c*", recurse: true, depth: 2}}
  - {name: find by pattern, find: {paths: /w/d, patterns: '\.h|e\.', use_regex: true, hidden: true, recurse: true, follow: true}}
  - {name: find by age and size, find: {paths: /w/d, age: 1w, size: 1k, mode: u=rw, get_checksum: true}}
  - {name: find by content, find: {paths: [/w/d/, /w/none], contains: 'key\s*='}}
  - {name: find links, find: {paths: /w, file_type: link, recurse: true}}
  - {name: a bad age, find: {paths: /w, age: soon}}
  - {name: a temporary directory, tempfile: {state: directory, suffix: .d}, vary: [path]}
  - {name: ping, ping: {data: hello}}
  - {name: wait for a match, wait_for: {path: /w/d/a.conf, search_regex: '(?P<name>\w+) = (\w+)'}}
  - {name: wait for ssh, wait_for: {port: 22, search_regex: OpenSSH}}
  - {name: wait in vain, wait_for: {port: 9, timeout: 1}}
  - {name: wait for no connections, wait_for: {port: 9, state: drained}}
  - {name: wait for a login, wait_for_connection: {}, vary: [msg]}
