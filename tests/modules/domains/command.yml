uses: [programs]
bases: [[cmd], [cmd], [argv]]
only_in_bases: [cmd, argv]
values:
  cmd: [cat, pwd, touch /w/made, "echo $HOME ~ '*' \"a  b\" ö", "printf 'a\\r\\n\\n'", "sh -c 'echo no >&2; exit 3'", nowhere, "echo a\\ b | c"]
  argv: [[echo, $HOME, "~", 1], [cat], [printf, "%s\n", "a b"]]
  executable: [/bin/bash]
