- hosts: all
  tasks:
    - wait_for: {port: 80}
    - get_url: {url: "https://example.org/a", dest: /a}
    - git: {repo: "https://example.org/a", clone: false}
    - add_host: {name: db1, groups: db}
    - pip: {name: app, version: "1.2"}
    - apt_repository: {repo: "deb https://example.org stable main"}
    - known_hosts: {name: db1, state: absent}
    - find: {paths: /var/log, patterns: '^app.*', use_regex: true}
