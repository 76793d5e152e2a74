uses: [packages]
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
faults:
  cleaning is no change: {state: newest, args: {package: demo-app, clean: true}}
  two updates in a second: {state: newest, args: {package: demo-app, update_cache: true}}
