uses: [programs]
controller: printf '#!/bin/sh\necho "$#" "$@"; pwd; echo made >/w/made\n' >ok.sh; echo 'echo no; exit 3' >bad.sh
bases: [[cmd]]
ignore: [stderr, stderr_lines]
values:
  cmd: [ok.sh, "ok.sh 'a b' ö $HOME", bad.sh, nowhere.sh]
  executable: [/bin/bash, sh -e]
