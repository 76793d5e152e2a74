- hosts: all
  tasks:
    - wait_for: {port: 80, path: /run/app.pid}  # mistake
    - copy: {src: "https://example.org/a", dest: /a}  # mistake
    - git: {repo: "https://example.org/a"}  # mistake
    - add_host: {groups: db}  # mistake
    - pip: {name: app, version: "1.2", state: latest}  # mistake
    - apt_repository: {repo: "https://example.org stable main"}  # mistake
    - known_hosts: {name: db1}  # mistake
    - find: {paths: /var/log, patterns: '^app.*'}  # mistake
