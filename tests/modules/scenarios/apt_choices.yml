fresh_host: true
vary: [stdout, stderr, cache_update_time]
ignore: [stdout_lines, stderr_lines]
setup: |
  sh /opt/fixtures/apt_repository.sh
  file() { # name, version, architecture, further control fields
    mkdir -p /tmp/root/DEBIAN
    printf 'Package: %s\nVersion: %s\nArchitecture: %s\nMaintainer: nobody\n%bDescription: a demo\n' "$@" >/tmp/root/DEBIAN/control
    dpkg-deb -Znone --build /tmp/root "/srv/$1_$2.deb" >/dev/null
  }
  file demo-user 1 all 'Pre-Depends: demo-lib (<< 2)\n'
  file demo-lib 2 all ''
  file demo-lib 1.5 all ''
  file demo-rival 1 all 'Depends: demo-mailer\nConflicts: demo-lib (>= 1)\n'
  file demo-alien 1 s390x 'Depends: demo-mailer\n'
  file demo-needy 1 all 'Depends: demo-lib (>= 9) | demo-none\n'
watch: dpkg-query -W -f '${Package} ${Version} ${Status}\n' 'demo-*' | grep -v not-installed
steps:
  - name: a version that a pin bans
    before: "printf 'Package: demo-app\\nPin: version 1.1\\nPin-Priority: -1\\n' >/etc/apt/preferences"
    apt: {name: demo-app=1.1}
  - name: a version below one that is pinned high
    before: "printf 'Package: demo-app\\nPin: version 2.0\\nPin-Priority: 1001\\n' >/etc/apt/preferences"
    apt: {name: demo-app=1.0}
  - name: a range whose highest version is pinned low
    before: "printf 'Package: demo-app\\nPin: version 1.1\\nPin-Priority: 600\\n' >/etc/apt/preferences"
    apt: {name: demo-app=1.*}
  - name: a version from a source that a pin bans
    before: "printf 'Package: *\\nPin: origin \"\"\\nPin-Priority: -1\\n' >/etc/apt/preferences"
    apt: {name: demo-app=2.0}
  - {name: a file that others will keep to, before: rm /etc/apt/preferences, apt: {deb: /srv/demo-user_1.deb}, vary: [diff, check]}
  - {name: a file that would break it, apt: {deb: /srv/demo-lib_2.deb}, vary: [msg]}
  - {name: a file that would not, apt: {deb: /srv/demo-lib_1.5.deb}, vary: [diff, check]}
  - {name: a file in conflict, apt: {deb: /srv/demo-rival_1.deb}}
  - {name: a file for another processor, apt: {deb: /srv/demo-alien_1.deb}, vary: [msg]}
  - {name: a file that cannot be satisfied, apt: {deb: /srv/demo-needy_1.deb}, vary: [msg], ignore: [rc, stdout, stderr]}
  - name: a downgrade
    apt: {deb: /srv/demo/demo-app_1.0.deb, allow_downgrade: true}
    vary: [diff, check]
  - name: a damaged list before a removal
    before: cd /var/lib/apt/lists && rm _srv* && echo rubbish >_srv_demo_._Packages
    apt: {name: demo-app, state: absent}
  - name: nothing to do, with no tools on the PATH
    apt: {name: demo-lib}
    environment: {PATH: /nowhere}
    ignore: [warnings]
  - {name: a source over another transport, apt_repository: {repo: "deb tor+http://localhost/x a b", update_cache: false}}
