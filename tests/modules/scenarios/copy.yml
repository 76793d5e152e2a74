controller: |
  mkdir -p files/site/conf/empty files/site/deep/er templates files/parts
  echo hello > files/a.txt; chmod 751 files/a.txt; printf 'a\0\377\376' > files/binary; seq 40000 > files/large
  echo x > files/site/x; echo y > files/site/deep/er/y; ln -s x files/site/alias; ln -s nowhere files/site/broken
  printf '{%% for n in [1, 2] %%}\nport {{ n + base }} é\n{%% endfor %%}\n' > templates/ports.j2
  printf one > files/parts/1; echo two > files/parts/2; echo hidden > files/parts/.3
setup: |
  echo old > kept; chown deploy kept; chmod 640 kept; setfacl -m u:nobody:r kept
  echo target > target; ln -s target link; ln -s target link2; mkdir folder; mkdir -m 2775 shared; chgrp deploy shared
  mkdir -p source/sub parts; echo s > source/s; chmod 700 source/s; echo t > source/sub/t; ln -s s source/l
  printf one > parts/1; echo two > parts/2.conf; echo three > parts/3.conf
watch: getfacl -cp /w/kept
additions: [check.dest, check.state, check.owner, check.group, check.uid, check.gid, check.mode, check.size]
vary: [src]
steps:
  - {name: text, copy: {content: "a\nb", dest: /w/text}}
  - {name: a map, copy: {content: {a: [1, true, null], b: é}, dest: /w/text}}
  - {name: no text, copy: {content: "", dest: /w/blank}, vary: [after_header]}
  - {name: attributes are kept, copy: {src: a.txt, dest: /w/kept, backup: true}}
  - {name: only attributes change, copy: {src: a.txt, dest: /w/kept, owner: root, mode: preserve}}
  - {name: into a directory, copy: {src: binary, dest: /w/folder}}
  - {name: into new directories, copy: {src: a.txt, dest: /w/n/e/w/, directory_mode: "0700", owner: deploy, mode: u+x}}
  - {name: the directory's group, copy: {src: a.txt, dest: /w/shared/}}
  - {name: a large file, copy: {src: large, dest: /w/large}}
  - {name: not by force, copy: {src: a.txt, dest: /w/large, force: false}}
  - {name: through a link, copy: {src: a.txt, dest: /w/link, follow: true}, vary: [before_header]}
  - {name: over a link, copy: {content: own, dest: /w/link2, mode: "0644"}}
  - {name: a missing directory, copy: {src: a.txt, dest: /w/no/where}, ignore: [diff]}
  - {name: valid, copy: {src: a.txt, dest: /w/v.conf, validate: grep -q hello %s}}
  - {name: not valid, copy: {content: bad, dest: /w/v.conf, validate: "sh -c 'echo no >&2; exit 3' %s"}, ignore: [diff]}
  - {name: a wrong checksum, copy: {src: a.txt, dest: /w/sum, checksum: abc}, ignore: [diff], vary: [msg]}
  - {name: a tree, copy: {src: site, dest: /w/t1, mode: "0600", directory_mode: "0750"}}
  - {name: what a tree holds, copy: {src: site/, dest: /w/t2, local_follow: false, owner: deploy}}
  - {name: a remote file, copy: {src: /w/source/s, dest: /w/r1, remote_src: true}}
  - {name: a remote file over another, copy: {src: /w/source/s, dest: /w/text, remote_src: true}}
  - {name: a remote tree, copy: {src: /w/source, dest: /w/folder, remote_src: true, owner: deploy}}
  - name: what a remote tree holds
    before: mkdir r2; echo older > r2/s
    copy: {src: /w/source/, dest: /w/r2/, remote_src: true, local_follow: true}
    ignore: [host_state]
  - name: a remote tree over a file and a link
    before: mkdir -p r3/sub; echo older > r3/s; chmod 600 r3/s; echo older > linked; ln -s ../../linked r3/sub/t; ln -s s r3/l
    copy: {src: /w/source/, dest: /w/r3/, remote_src: true}
  - {name: a template, template: {src: ports.j2, dest: /w/ports, mode: "0440"}, vars: {base: 80}, vary: [after_header]}
  - name: a template for another system
    template: {src: ports.j2, dest: /w/folder/, newline_sequence: '\r\n', output_encoding: cp1252, trim_blocks: false}
    vars: {base: 8000}
    vary: [after_header, after]
  - {name: assemble on the host, assemble: {src: /w/parts, dest: /w/whole, delimiter: '#\t-', validate: test -s %s}}
  - {name: assemble some, assemble: {src: /w/parts, dest: /w/whole, regexp: conf$, mode: "0600"}}
  - name: assemble on the controller
    assemble: {src: parts, dest: /w/sent, remote_src: false, ignore_hidden: true, delimiter: "--"}
    ignore: [check, diff, path, src, md5sum]
  - {name: fetch, fetch: {src: /w/large, dest: fetched}, vary: [msg]}
  - {name: fetch flat, fetch: {src: /w/kept, dest: fetched/, flat: true}, vary: [msg]}
  - {name: fetch nothing, fetch: {src: /w/none, dest: fetched, fail_on_missing: false}, vary: [msg]}
  - name: assemble over a link keeps its secrecy
    before: echo old > secret; chown deploy secret; chmod 600 secret; ln -s secret link3
    assemble: {src: /w/parts, dest: /w/link3}
  - {name: a file whose size is made up, copy: {content: "65536\n", dest: /sys/class/net/lo/mtu}}
