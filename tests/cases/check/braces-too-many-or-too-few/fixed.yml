- hosts: all
  vars:
    app_name: shop
    app_root: /srv/shop
    base_packages: [git]
    bucket: "{{ app_name }}-backup"
    log_file: "/var/log/{{ app_name }}.log"
    all_packages: "{{ base_packages + ['vim'] }}"
    as_json: '{"port": {{ 80 }}}'
    in_shell: "echo ${app_name} {app_name}"
  tasks:
    - file:
        path: "{{ app_root }}"
