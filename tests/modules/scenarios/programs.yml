controller: |
  printf '#!/bin/sh\necho "$1|$2|$GREETING|$PWD"\ntouch /w/ran\n' > greet.sh
setup: mkdir 'in [it]'; touch 'in [it]/done.1'
steps:
  - {name: words, command: "printf '%s|' 'a b' $HOME ~ * ;"}
  - {name: a list, command: {argv: [echo, $HOME, 1], expand_argument_vars: false}}
  - {name: input, command: {cmd: cat, stdin: "a\n", strip_empty_ends: false}}
  - {name: a failure, shell: "echo out; echo err >&2; exit 3", vary: [msg]}
  - {name: a signal, shell: "kill -9 $$", vary: [msg]}
  - {name: no such program, command: no-such-program, vary: [msg]}
  - {name: creates, command: {cmd: touch made, chdir: /w, creates: ma*}}
  - {name: removes, shell: {cmd: rm done.*, chdir: "/w/in [it]", removes: "done.?"}}
  - {name: no such directory, command: {cmd: "true", chdir: /w/none}, vary: [msg]}
  - {name: another shell, shell: {cmd: "echo ${X^^}", executable: /bin/bash}, environment: {X: é1a}}
  - {name: raw, raw: echo one; exit 2, vary: [msg]}
  - name: a script
    script: {cmd: "greet.sh 'a b' $USER", chdir: /w, creates: /w/ran}
    environment: {GREETING: it's me}
