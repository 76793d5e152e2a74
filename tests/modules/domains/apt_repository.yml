reset: rm -f /etc/apt/sources.list.d/*
states:
  absent: ""
  present: echo 'deb [trusted=yes] file:/srv/repo/ ./' >/etc/apt/sources.list.d/demo.list
  commented out: "printf '# mine\\n# deb [trusted=yes] file:/srv/repo/ ./ # why\\n' >/etc/apt/sources.list.d/demo.list"
watch: grep -r '' /etc/apt/sources.list.d; stat -c '%n %a' /etc/apt/sources.list.d/*
bases: [[repo, update_cache], [repo, update_cache, state], [repo, update_cache, filename]]
values:
  repo: ["deb [trusted=yes] file:/srv/repo/ ./", "deb  http://apt.example.test/a_b/c stable main", "deb-src http://me:pw@example.test:80/d sid main", nonsense]
  update_cache: [false]
  codename: [bookworm]
  filename: [demo, other]
  mode: ["0600"]
  update_cache_retries: [1]
  update_cache_retry_max_delay: [1]
