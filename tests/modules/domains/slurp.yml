uses: [paths]
bases: [[src]]
values: {src: [/w/f, /w/f, /w/f/sub/ö b.conf, ~deploy/.profile]}
