uses: [paths]
bases: [[path]]
vary: [blocks]
values: {path: [/w/f, /w/f, /w/f, /w/f/, /w/f/a.txt, /dev/null, ~deploy/.profile, $HOME/.profile]}
