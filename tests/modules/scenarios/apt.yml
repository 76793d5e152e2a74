fresh_host: true
vary: [stdout, stderr, cache_update_time]
ignore: [stdout_lines, stderr_lines]
setup: sh /opt/fixtures/apt_repository.sh
watch: |
  dpkg-query -W -f '${Package} ${Version} ${Status}\n' 'demo-*' | grep -v not-installed
  grep -A2 'Package: demo' /var/lib/apt/extended_states | xargs -n6 | grep 'Installed: 1'
  ls /usr/sbin/policy-rc.d*
steps:
  - {name: a version, apt: {name: demo-app=1.0, policy_rc_d: 101}}
  - {name: a dependency becomes manual, apt: {name: [demo-app, demo-lib]}}
  - {name: a range, apt: {name: "demo-app=1.*"}}
  - {name: a hold, dpkg_selections: {name: demo-lib, selection: hold}}
  - {name: no such version, apt: {name: demo-app>=3}}
  - {name: no such package, apt: {name: demo.app}, ignore: [cache_updated, cache_update_time]}
  - {name: latest, package: {name: demo-app, state: latest}}
  - {name: an older file, apt: {deb: /srv/demo/demo-app_1.0.deb}}
  - {name: a file with a dependency, apt: {deb: /srv/demo/demo-tool_1.0.deb}, vary: [diff, check]}
  - {name: a virtual package, apt: {name: demo-mta}}
  - {name: fresh lists, apt: {update_cache: true, cache_valid_time: 3600}}
  - {name: a removal, apt: {name: "demo-t*", state: absent}}
  - {name: a purge, apt: {name: demo-tool, state: absent, purge: true}}
  - {name: what nothing needs, apt: {autoremove: true}}
  - {name: nothing to upgrade, apt: {upgrade: dist}, vary: [msg], ignore: [diff]}
