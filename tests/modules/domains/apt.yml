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
bases: [[package], [package, state], [package, state], [package, state], [deb], [upgrade], [autoremove]]
only_in_bases: [package, deb, upgrade]
values:
  package: [demo-app, demo-app, demo-app=1.1, demo-app=1.*, demo-app>=1.1, [demo-lib, demo-tool], demo-mta, demo-l*, missing]
  state: [present, latest, absent, fixed]
  deb: [/srv/demo/demo-app_1.1.deb, /srv/demo/demo-tool_1.0.deb]
  cache_valid_time: [3600]
  dpkg_options: [force-confnew]
  lock_timeout: [1]
  policy_rc_d: [101]
  update_cache_retries: [1]
  update_cache_retry_max_delay: [1]
left_out: {default_release: the repository has no releases}
