uses: [attributes, paths]
controller: mkdir -p tree/sub tree/empty; echo new >a.txt; echo old >same; echo 1 >tree/a.txt; echo 2 >'tree/sub/ö b'; ln -s a.txt tree/link; chmod 750 same
bases: [[dest, src], [dest, src], [dest, content]]
only_in_bases: [src, content]
ignore: [src, after_header, before_header]
values:
  dest: [/w/f, /w/f, /w/f, /w/f/, /w/new/, /w/new/f]
  src: [a.txt, same, tree, tree/, /etc/skel, /etc/hostname]
  content: ["old\n", new, "", "ö\r\n"]
  mode: ["0600", preserve, u+x, "u=rwX,g=rX,o="]
  directory_mode: ["0700", "u=rwx,g=rx"]
  checksum: ["0000000000000000000000000000000000000000"]
  validate: [test -s %s, grep -q old %s]
