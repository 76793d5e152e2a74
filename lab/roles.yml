# The roles of run-roles. README.md describes the fields.
geerlingguy.apache:
  repository: geerlingguy/ansible-role-apache
  commit: d28c26b4c466c5eabd0f043c3598cb60fe347cfa
  debs: [apache2, apache2-utils]
  vars: {apache_vhosts: [{servername: example.org, documentroot: /var/www/html}]}
geerlingguy.haproxy:
  repository: geerlingguy/ansible-role-haproxy
  commit: 8b23ff0ffb56ce466eb3a7f3fec995f6f2e91add
  debs: [haproxy]
  vars: {haproxy_backend_servers: [{name: app, address: "127.0.0.1:8080"}]}
geerlingguy.memcached:
  repository: geerlingguy/ansible-role-memcached
  commit: d3d388752767f37bc2c0f70b6e41f7b728cee471
  debs: [memcached]
geerlingguy.nginx:
  repository: geerlingguy/ansible-role-nginx
  commit: 9616ea992897b3ed864d7b44ffbf69b160f9eb5d
  debs: [nginx]
  vars: {nginx_remove_default_vhost: true, nginx_vhosts: [{server_name: example.org, root: /var/www/html}]}
geerlingguy.ntp:
  repository: geerlingguy/ansible-role-ntp
  commit: 026bbe680fcbc2ca74a0f6c6b352dac5e4c66e20
  debs: [ntp]
  # A test host may not set the clock.
  vars: {ntp_manage_config: true, ntp_enabled: false, ntp_timezone: Europe/Berlin}
geerlingguy.php:
  repository: geerlingguy/ansible-role-php
  commit: 6dce2f03a8b8c7f0961c8f5c108c2bb30a0f0da2
  debs: [php8.2-cli, php8.2-fpm, php8.2-opcache, php8.2-apcu]
  vars: {php_packages: [php8.2-cli, php8.2-fpm, php8.2-opcache, php8.2-apcu], php_enable_webserver: false, php_enable_php_fpm: true}
geerlingguy.postgresql:
  repository: geerlingguy/ansible-role-postgresql
  commit: dbb2f6767748beed4f58c29adf76c6ec024679ed
  debs: [postgresql, postgresql-contrib, libpq-dev, python3-psycopg2]
  vars: {postgresql_databases: [{name: shop}], postgresql_users: [{name: shop}]}
geerlingguy.redis:
  repository: geerlingguy/ansible-role-redis
  commit: 280df2830b0414e434a02625d48119e0e74841f1
  debs: [redis-server]
geerlingguy.security:
  repository: geerlingguy/ansible-role-security
  commit: 36640d3af0e91b84c530b65563218b125af9e208
  debs: [fail2ban, unattended-upgrades, python3-systemd]
  vars: {security_sudoers_passwordless: [deploy], security_fail2ban_enabled: false}
robertdebock.cron:
  repository: robertdebock/ansible-role-cron
  commit: 833c55319b659889515a4a1a9e68952e7310bf2e
  vars: {cron_jobs: [{name: tidy, minute: "*/10", hour: 4, job: "find /tmp -mtime +9 -delete", user: deploy}]}
robertdebock.fail2ban:
  repository: robertdebock/ansible-role-fail2ban
  commit: ecce142621a38f8f6d9550dffd600eee4b28bb30
  debs: [fail2ban, python3-systemd, iptables]
  before: touch /var/log/auth.log
robertdebock.rsyslog:
  repository: robertdebock/ansible-role-rsyslog
  commit: bb212d3585a165f7d0434f5955ed70f24189ed64
  debs: [rsyslog]
robertdebock.users:
  repository: robertdebock/ansible-role-users
  commit: 6bea27d0d8c7a9474fa04387f84fe9eb8d63e60c
  vars:
    users_groups: [{name: web, gid: 2000}, {name: old, state: absent}]
    users: [{name: web, uid: 2000, group: web, cron_allow: true, sudo_options: "ALL=(ALL) ALL", authorized_keys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f deploy]}]
oefenweb.dnsmasq:
  repository: Oefenweb/ansible-dnsmasq
  commit: 98206ab1ed0e0fde1af1d8b93fee78b8927c28cf
  debs: [dnsmasq]
  vars: {dnsmasq_dnsmasq_conf: [port=5353]}
oefenweb.locales:
  repository: Oefenweb/ansible-locales
  commit: dae33c5c7615525c671652689a6c658cbe1db21c
  vars: {locales_present: [en_US.UTF-8], locales_default: {lang: en_US.UTF-8}}
oefenweb.postfix:
  repository: Oefenweb/ansible-postfix
  commit: fa81fdda2a5567a57e1a2a981b8f998ef00bb225
  debs: [postfix, mailutils, libsasl2-2, sasl2-bin, libsasl2-modules]
  vars: {postfix_aliases: [{user: root, alias: deploy}]}
  # Of `aliases.db`, which holds the time.
  ignore: [checksum]
weareinteractive.environment:
  repository: weareinteractive/ansible-environment
  commit: 663bcf5cc7786c5aae4088c252f0bab4c4c78c7c
  vars: {environment_config: {EDITOR: vi, LC_ALL: C.UTF-8}}
weareinteractive.sudo:
  repository: weareinteractive/ansible-sudo
  commit: ea2fa2a4f8c9dc5f37ec26c5eeaeb1d9f52c22b9
  vars: {sudo_defaults: [{defaults: env_reset}], sudo_users: [{name: "%adm", nopasswd: true, commands: /bin/ls}]}
willshersystems.sshd:
  repository: willshersystems/ansible-sshd
  commit: c4f2dd2f2d085999249ced3621c20c7bac6d1a94
  debs: [openssh-server, openssh-sftp-server]
  vars: {sshd_backup: false, sshd_config: {X11Forwarding: false, Match: [{Condition: Group adm, AllowTcpForwarding: false}]}}
devsec.hardening.nginx_hardening:
  repository: dev-sec/ansible-collection-hardening
  commit: c3822fca2d101ab93a40a614d9618f69fbbb52e9
  debs: [nginx]
  before: apt-get -qq install nginx
  # The default takes minutes to find.
  vars: {nginx_dh_size: 1024}
  random: [/etc/nginx/dh1024.pem]
devsec.hardening.os_hardening:
  repository: dev-sec/ansible-collection-hardening
  commit: c3822fca2d101ab93a40a614d9618f69fbbb52e9
  debs: [libpam-passwdqc, kmod, libpam-modules]
  # A test host may change neither the kernel nor its mounts.
  vars:
    os_auditd_enabled: false
    sysctl_enabled: false
    os_sysctl_enabled: false
    os_modprobe_enabled: false
    os_mnt_dev_enabled: false
    os_mnt_dev_shm_enabled: false
    os_mnt_run_enabled: false
  # Of /tmp, in which ansible-core has a directory while a module runs.
  ignore: [size, nlink]
devsec.hardening.ssh_hardening:
  repository: dev-sec/ansible-collection-hardening
  commit: c3822fca2d101ab93a40a614d9618f69fbbb52e9
  random: [/etc/ssh/ssh_host_rsa_key, /etc/ssh/ssh_host_rsa_key.pub]
  ignore: [fingerprint, public_key, ansible_ssh_host_key_rsa_public, backupdest]
singleplatform-eng.users:
  repository: singleplatform-eng/ansible-users
  commit: 99ecd26cf035c741a21c8b211865e00beb7f5184
  vars:
    groups_to_create: [{name: web, gid: 2000}]
    users: [{username: app, name: Application, uid: 2001, groups: [web, adm], profile: "alias ll='ls -l'", ssh_key: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f deploy]}]
    users_deleted: [{username: games, uid: 5}]
geerlingguy.git:
  repository: geerlingguy/ansible-role-git
  commit: ec2d4e07ff41afe94d07853c7338c35c12e55a67
  debs: [git]
bertvv.hosts:
  repository: bertvv/ansible-role-hosts
  commit: b01667d5d2a5ae59d0abfa8e0f8234de403da9d5
  vars: {hosts_add_basic_ipv6: true, hosts_entries: [{name: db, ip: 192.0.2.5, aliases: [database]}]}
arillso.logrotate:
  repository: arillso/ansible.logrotate
  commit: f9ce33afbb9234a2ad47d17542874a244f29cd48
  debs: [logrotate]
  vars: {logrotate_applications: [{name: app, definitions: [{logs: [/var/log/app.log], options: [weekly, rotate 4]}]}]}
jdauphant.nginx:
  repository: jdauphant/ansible-role-nginx
  commit: da5913d151ed81ec276263fa5c293b0fe9df0fd6
  debs: [nginx, python3-selinux]
  vars: {nginx_sites: {shop: [listen 8080, server_name example.org, "location / { try_files $uri /index.html; }"]}}
linux-system-roles.journald:
  repository: linux-system-roles/journald
  commit: 90e4f342d6f484d76b7e652f1619b0413dabf957
  vars: {journald_persistent: true, journald_max_disk_size: 64}
linux-system-roles.ssh:
  repository: linux-system-roles/ssh
  commit: 954ccff06b43917fbcd9a284536a6783893534ec
  vars: {ssh_backup: false, ssh: {Compression: true, Host: [{Condition: db, Hostname: 192.0.2.5, User: deploy}]}}
nginxinc.nginx_config:
  repository: nginxinc/ansible-role-nginx-config
  commit: d90a7ba3820a28afa2f20540447fff7b352b7fd7
  debs: [nginx]
  before: apt-get -qq install nginx
  vars:
    nginx_config_http_template_enable: true
    nginx_config_http_template:
      - deployment_location: /etc/nginx/conf.d/shop.conf
        config: {servers: [{core: {listen: [{port: 8080}], server_name: example.org}, locations: [{location: /, proxy: {pass: "http://127.0.0.1:9000"}}]}]}
