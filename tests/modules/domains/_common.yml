# Parts that a domain takes over by naming them in `uses`.
attributes:
  values:
    mode: ["0600", "0644", "755", "u+x", "u=rwX,g=rX,o=", "g+s", "a-w", "01777"]
    owner: [root, deploy, "1000", "4321"]
    group: [root, deploy, adm, "4321"]
  left_out: {attributes: needs a privilege, selevel: SELinux, serole: SELinux, setype: SELinux, seuser: SELinux}
# What may be at /w/f.
paths:
  states:
    absent: ""
    file: printf 'one\nport=1\n#port=2\nlast\n' >f
    empty file: touch f
    other owner: echo old >f; chown deploy:adm f; chmod 640 f
    setuid file: echo old >f; chmod 4755 f
    hard link: echo old >t; ln t f
    link: echo old >t; ln -s t f
    dangling link: ln -s t f
    directory: mkdir -p f/sub; echo old >f/a.txt; echo 'deep down' >'f/sub/ö b.conf'; ln -s a.txt f/link; touch f/.hidden
    empty directory: mkdir f
    link to a directory: mkdir t; echo old >t/a.txt; ln -s t f
texts:
  states:
    absent: ""
    text: printf 'one\nport=1\n#port=2\n[main]\nport=3\nlast\n' >f
    no last newline: printf 'one\nport=1\nlast' >f
    empty file: touch f
    CRLF: printf 'one\r\nport=1\r\nlast\r\n' >f
    accents and blank lines: printf '\n\303\266ne\n\n  port=1  \n\n' >f
    block: printf 'one\n# BEGIN ANSIBLE MANAGED BLOCK\nold\n# END ANSIBLE MANAGED BLOCK\nport=1\n' >f
    other owner: printf 'one\nport=1\n' >f; chown deploy:adm f; chmod 640 f
    link: printf 'one\nport=1\n' >t; ln -s t f
  values:
    path: [/w/f, /w/f, /w/f, /w/f, /w/new/ö f]
    encoding: [utf-8, latin-1]
    validate: [test -s %s, grep -q one %s]
    insertafter: [EOF, ^port, ^one, nowhere, last$]
    insertbefore: [BOF, ^port, ^one, nowhere, last$]
programs:
  states: {absent: "", file: echo old >f, directory: mkdir f}
  values:
    chdir: [/w, /w/f, "~", $HOME, /nowhere]
    creates: [/w/f, f, /w/*, /w/made, "~/.profile"]
    removes: [/w/f, f, /w/*, /w/made]
    stdin: [one, "two\n", "", ö]
units:
  setup: |
    cd /usr/lib/systemd/system
    unit() { printf "[Service]\nExecStart=/bin/sleep 999\nExecReload=/bin/true\n[Unit]\nStartLimitIntervalSec=0\n$2" >"$1.service"; }
    unit demo '[Install]\nWantedBy=multi-user.target\nAlias=other.service\n'
    unit fixed ''
    unit many@ '[Install]\nWantedBy=multi-user.target\n'
  reset: |
    systemctl stop demo fixed many@a 2>/dev/null || true
    find /etc/systemd/system -name 'demo*' -delete -o -name 'other*' -delete -o -name 'many@*' -delete -o -name 'fixed*' -delete
    systemctl daemon-reload
  states:
    stopped: ""
    running: systemctl start demo fixed many@a
    enabled: systemctl -q enable demo many@a
    enabled and running: systemctl -q enable --now demo many@a
    masked: systemctl -q mask demo fixed
  watch: systemctl is-active demo fixed many@a | xargs; find /etc/systemd/system -type l -printf '%P %l\n'
  vary: [status]
  values:
    name: [demo, demo, demo.service, other, fixed, many@a, missing]
web:
  controller: echo sent >upload.txt
  setup: |
    mkdir /srv/site; cd /srv/site; echo payload >file.txt; sha256sum file.txt >SUMS; touch -d 2020-01-01 *
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=site -keyout /srv/key -out /srv/cert \
      -addext subjectAltName=DNS:localhost 2>/dev/null
    python3 /opt/fixtures/web_server.py /srv/cert /srv/key >/dev/null 2>&1 </dev/null
  states: {absent: "", same: echo payload >f, older: echo old >f; touch -d 2019-01-01 f, newer: echo old >f, directory: mkdir f}
  values:
    dest: [/w/f, /w/f, /w/f/, /w/new/f]
    headers: [{X-Demo: ö}, {Accept: text/plain, X-Count: 1}]
    http_agent: [demo/1]
    timeout: [5]
    unredirected_headers: [[X-Demo]]
    url_username: [me]
    url_password: [sesame]
  left_out: {ciphers: in probes/http, client_cert: in probes/http, client_key: in probes/http, use_gssapi: needs Kerberos}
rpms:
  setup: sh /opt/fixtures/rpm_repository.sh; dnf -q --enablerepo=extra makecache
  ignore: [ansible_facts]
  reset: |
    rm -rf /var/lib/rpm /var/lib/dnf /usr/lib/sysimage/libdnf5
    add() { for name; do rpm --quiet -i --nosignature "/srv/demo/demo-$name.rpm"; done; }
  states:
    absent: ""
    newest: add lib-1.0 app-2.0 mailer-1.0
    older: add lib-1.0 app-1.0 old-1.0
    between: add lib-1.0 app-1.10 doc-1.0
    rival: add rival-1.0
    with a dependency: dnf -qy install demo-app-1.0 >/dev/null 2>&1
  watch: rpm -qa 'demo-*'
  vary: [msg]
  unordered: [results]
  bases: [[name], [name, state], [name, state], [name, state], [name, state], [name, allow_downgrade], [name, state, autoremove], [list], [autoremove]]
  only_in_bases: [name, list, autoremove]
  values:
    name:
      - demo-app
      - demo-app
      - demo-app-1.10
      - demo-app-1.0-1.noarch
      - demo-app >= 1.10
      - demo-doc-3:1.0
      - [demo-app, demo-mailer]
      - demo-lib,demo-doc
      - [demo-doc, missing]
      - [demo-doc, demo-broken]
      - demo-lib
      - demo-mta
      - demo-l*
      - demo-new
      - demo-rival
      - /etc/demo-lib
      - /srv/demo/demo-app-1.10.rpm
      - file:///srv/demo/demo-mailer-1.0.rpm
      - "*"
    state: [present, latest, latest, absent, absent, installed, removed]
    list: [installed, available, updates, repos, demo-app, demo-mta, missing]
    enablerepo: [extra, "*", nowhere]
    disablerepo: [demo, "*", nowhere]
    exclude: [demo-app, demo-app-2.0, demo-d*]
    disable_excludes: [all, main, demo]
    download_dir: [/w/downloads]
    conf_file: [/etc/dnf/dnf.conf, /nowhere]
    releasever: ["10"]
    lock_timeout: [1]
  left_out:
    installroot: runs ansible-core's module
    enable_plugin: needs a plugin
    disable_plugin: needs a plugin
    use_backend: the host has one
rpm keys:
  setup: sh /opt/fixtures/rpm_keys.sh; mkdir -p /etc/rpm; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
  reset: rm -rf /var/lib/rpm; rpm --initdb
  states:
    none: ""
    one: rpm --import /srv/first.asc
    both: rpm --import /srv/first.asc /srv/second.asc
  watch: rpm -qa gpg-pubkey
  bases: [[key], [key, state], [key, state]]
  values:
    key:
      - /srv/first.asc
      - /srv/second.asc
      - /srv/both.asc
      - /srv/crlf.asc
      - file:///srv/second.asc
      - /etc/hosts
      - /nowhere
      - "0xB75CA3F9"
      - "e39dfdc8a732da0c"
      - "3F75FB14033C99E067A2E6C45AF2BE86B75CA3F9"
    fingerprint:
      - "3F75FB14033C99E067A2E6C45AF2BE86B75CA3F9"
      - "989E 1289 BF64 343A 6D34 B413 E39D FDC8 A732 DA0C"
      - ["989E1289BF64343A6D34B413E39DFDC8A732DA0C", "C082895A29E2AF438BD7A527A54CA08CC58377FB"]
packages:
  setup: sh /opt/fixtures/apt_repository.sh
  reset: |
    dpkg -P --force-all demo-app demo-lib demo-tool demo-mailer >/dev/null 2>&1
    rm -f /etc/apt/preferences.d/demo /var/lib/apt/extended_states
  states:
    absent: ""
    newest: dpkg -i /srv/demo/demo-lib_1.0.deb /srv/demo/demo-app_2.0.deb >/dev/null
    older: dpkg -i /srv/demo/demo-lib_1.0.deb /srv/demo/demo-app_1.0.deb >/dev/null; apt-mark -qq auto demo-lib
    held: dpkg -i /srv/demo/demo-lib_1.0.deb /srv/demo/demo-app_1.0.deb >/dev/null; echo demo-app hold | dpkg --set-selections
    pinned: "printf 'Package: demo-app\\nPin: version 1.1\\nPin-Priority: 1001\\n' >/etc/apt/preferences.d/demo"
    removed: dpkg -i /srv/demo/demo-lib_1.0.deb /srv/demo/demo-app_1.0.deb >/dev/null; apt-mark -qq auto demo-lib; dpkg -r demo-app >/dev/null
  watch: |
    dpkg-query -W -f '${Package} ${Version} ${Status}\n' 'demo-*' | grep -v not-installed
    grep -A2 'Package: demo' /var/lib/apt/extended_states | xargs -n6 | grep 'Installed: 1'
  vary: [stdout, stderr, cache_update_time, prepared, msg]
  ignore: [stdout_lines, stderr_lines]
