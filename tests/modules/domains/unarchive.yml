uses: [attributes]
setup: |
  mkdir -p /srv/made/app/sub; cd /srv/made; echo one >app/a.txt; echo two >'app/sub/b c'; ln -s a.txt app/link; chmod 750 app/sub
  find app -exec touch -h -d '2020-01-01 12:00' {} +; tar czf ../a.tgz app; tar cf ../a.tar app; zip -qr ../a.zip app
states:
  empty: ""
  unpacked: tar xf /srv/a.tar
  edited: tar xf /srv/a.tar; echo changed >app/a.txt
  other owner: tar xf /srv/a.tar; chown -hR deploy app
  partly there: tar xf /srv/a.tar; rm -r app/sub
bases: [[src, dest, remote_src]]
vary: [extract_results]
values:
  src: [/srv/a.tgz, /srv/a.tar, /srv/a.zip]
  dest: [/w, /w, /w/, /w/app]
  remote_src: [true]
  creates: [/w/app/sub, /w/nowhere]
  exclude: [[app/a.txt], ["*/sub/*"]]
  include: [[app/a.txt], [nowhere]]
  extra_opts: [[--strip-components=1], [-j]]
  io_buffer_size: [16]
left_out: {copy: the opposite of remote_src}
