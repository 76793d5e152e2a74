- hosts: all
  vars:
    app_name: shop
    app_root: /srv/shop
    base_packages: [git]
    bucket: "{{ app_name }}}-backup"  # mistake
    log_file: "/var/log/{ app_name }.log"  # mistake
    all_packages: "{{ base_packages }} + ['vim']"  # mistake
    as_json: '{"port": {{ 80 }}}'
    in_shell: "echo ${app_name} {app_name}"
  tasks:
    - file:
        path: app_root  # mistake
