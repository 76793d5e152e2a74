bases: [[path]]
states: {empty: "", directory: mkdir f}
vary: [path, host_state]
values: {path: [/w, /w/f, /w/], prefix: [a., ö], suffix: [.conf, ""]}
