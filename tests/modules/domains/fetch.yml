uses: [paths]
bases: [[src, dest]]
values: {src: [/w/f, /w/f, /w/f/sub/ö b.conf, ~deploy/.profile], dest: [got, got/, kept/f]}
