controller: |
  mkdir -p app/bin; echo run > app/bin/run; echo doc > 'app/read me'; chmod 755 app/bin/run
  tar czf app.tgz --owner=0 --group=0 --sort=name --mtime=2020-01-01 app
setup: |
  mkdir -p /tmp/make/app/sub a b c d e; cd /tmp/make; echo 1 > app/one; echo 2 > 'app/sub/number two'; ln -sf one app/link
  touch -h -d 2020-01-01 app app/* app/sub/*; tar cf /tmp/app.tar --sort=name app; rm -f /tmp/app.zip
  zip -qy /tmp/app.zip app app/link app/one app/sub app/sub/*; echo text > /tmp/text
vary: [src]
steps:
  - {name: from the controller, unarchive: {src: app.tgz, dest: /w/a, list_files: true}}
  - {name: a changed file, before: echo other >> a/app/bin/run, unarchive: {src: app.tgz, dest: /w/a, owner: deploy}}
  - {name: creates, unarchive: {src: app.tgz, dest: /w/a, creates: /w/a/app}}
  - name: options
    unarchive: {src: /tmp/app.tar, dest: /w/b, remote_src: true, extra_opts: [--strip-components=1], exclude: [app/one]}
  - {name: some members, unarchive: {src: /tmp/app.tar, dest: /w/c, copy: false, include: [app/sub], mode: go-rwx}}
  - {name: zip, unarchive: {src: /tmp/app.zip, dest: /w/d, remote_src: true, list_files: true}, vary: [out]}
  - name: a changed file in a zip
    before: echo 3 > d/app/one; chmod 600 d/app/one
    unarchive: {src: /tmp/app.zip, dest: /w/d, remote_src: true}
    vary: [out]
  - {name: part of a zip, unarchive: {src: /tmp/app.zip, dest: /w/e, remote_src: true, exclude: ["*two"], group: deploy}}
  - {name: no archive, unarchive: {src: /tmp/text, dest: /w/e, remote_src: true}, vary: [msg]}
  - {name: no directory, unarchive: {src: app.tgz, dest: /w/none}}
  - name: a newer file is kept
    before: mkdir f; tar xf /tmp/app.tar -C f; echo mine > f/app/one; rm f/app/link
    unarchive: {src: /tmp/app.tar, dest: /w/f, remote_src: true, keep_newer: true}
