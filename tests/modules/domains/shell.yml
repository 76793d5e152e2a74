uses: [programs]
bases: [[cmd]]
values:
  cmd: [cat, pwd, echo $0 >/w/made, "echo $HOME ~ /w/* ö", "echo a; echo b >&2; exit 3", "for n in 1 2; do\n  echo $n\ndone\n", kill -9 $$]
  executable: [/bin/bash, bash, /nowhere]
left_out: {argv: for command, expand_argument_vars: for command}
