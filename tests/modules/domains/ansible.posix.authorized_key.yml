setup: useradd --home-dir /w/home guest
reset: install -d -o guest -g guest /w/home
states:
  absent: ""
  one key: mkdir home/.ssh; echo 'ssh-ed25519 AAAAone me@here' | tee f >home/.ssh/authorized_keys
  several keys: |
    mkdir home/.ssh
    printf '# ssh-rsa AAAAtwo\nno-pty,from="a,b"  ssh-rsa AAAAtwo  two  words\n\nssh-ed25519 AAAAone\nstray\n' | tee f >home/.ssh/authorized_keys
  link: mkdir home/.ssh; echo 'ssh-ed25519 AAAAone me@here' >t; ln -s /w/t f; ln -s /w/t home/.ssh/authorized_keys
bases: [[user, key], [user, key, state], [user, key, exclusive]]
values:
  user: [guest]
  key:
    - ssh-ed25519 AAAAone me@here
    - from="a,b",no-pty ssh-rsa AAAAtwo two words
    - "# both\nssh-ed25519 AAAAone\n\nsk-ssh-ed25519@openssh.com AAAAnew ö\n"
    - command="echo a, b" ecdsa-sha2-nistp256-cert-v01@openssh.com AAAAnew
  path: [/w/home/keys/f, /w/f]
  key_options: ['no-pty,from="a,b"', 'permitopen="a:1",permitopen="b:2"', ""]
  comment: [me@here, ""]
