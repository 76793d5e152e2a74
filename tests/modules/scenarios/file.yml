setup: |
  echo one > plain; echo two > program; chmod 4755 program; ln -s plain link; ln -s nowhere broken
  mkdir -p tree/sub empty outside; echo a > tree/a; echo b > tree/sub/b; echo c > outside/c; ln -s ../outside tree/out
steps:
  - {name: make directories, file: {path: /w/a/b/c, state: directory, mode: "2750", owner: deploy, group: deploy}}
  - {name: a mode as a number, file: {path: /w/plain, mode: 420, group: 1000}}
  - {name: a symbolic mode, file: {path: /w/plain, mode: "u+x,g=u-w,o="}}
  - {name: a mode within the umask, file: {path: /w/plain, mode: "=rw,+X"}}
  - {name: a bad mode, file: {path: /w/plain, mode: u+q}, vary: [msg]}
  - {name: a new owner keeps a wanted setuid bit, file: {path: /w/program, owner: deploy, mode: "4755"}, ignore: [diff]}
  - {name: an unknown owner, file: {path: /w/plain, owner: nobody-at-all}, vary: [warnings]}
  - {name: through a link, file: {path: /w/link, state: file, mode: "0600"}}
  - {name: the link itself, file: {path: /w/link, owner: deploy, follow: false}}
  - {name: a missing file, file: {path: /w/missing, mode: "0600"}}
  - {name: a file is no directory, file: {path: /w/plain, state: directory}}
  - {name: touch, file: {path: /w/touched, state: touch, mode: "0640"}, ignore: [atime, mtime]}
  - name: touch with fixed times
    file: {path: /w/touched, state: touch, modification_time: "202001020304.05", access_time: preserve}
  - {name: recurse, file: {path: /w/tree, recurse: true, mode: "u=rwX,go=", owner: deploy, follow: false}}
  - {name: recurse through links, file: {path: /w/tree, recurse: true, group: deploy}}
  - {name: a new link, file: {src: plain, dest: /w/new, state: link}}
  - {name: another target, file: {src: /w/program, dest: /w/new, state: link}}
  - {name: a missing target, file: {src: gone, dest: /w/dangling, state: link}, vary: [msg]}
  - {name: a missing target by force, file: {src: gone, dest: /w/dangling, state: link, force: true}, vary: [warnings]}
  - {name: a link over a file, file: {src: plain, dest: /w/touched, state: link}, vary: [msg]}
  - {name: a link over an empty directory, file: {src: /w/plain, dest: /w/empty, state: link, force: true}}
  - {name: a link over a full directory, file: {src: /w/plain, dest: /w/tree, state: link, force: true}, vary: [msg]}
  - {name: a hard link, file: {src: /w/plain, dest: /w/hard, state: hard}}
  - {name: a hard link over another, file: {src: /w/program, dest: /w/hard, state: hard, force: true}}
  - {name: remove a broken link, file: {path: /w/broken, state: absent}}
  - {name: remove a tree, file: {path: /w/tree, state: absent}}
  - {name: src without a link, file: {src: /w/plain, dest: /w/x, state: touch}, vary: [msg]}
  - {name: no permission, file: {path: /w/a2, state: directory}, become: true, become_user: deploy, vary: [msg]}
