- hosts: all
  collections: [debops.debops]
  become: true
  vars:
    tcpwrappers__ansible_controllers: [10.231.0.0/16]
    # By default these are random.
    atd_batch_interval: 60
    atd_batch_load: 1.5
  pre_tasks:
    - apt:
        update_cache: true
      changed_when: false
    - import_role:
        name: etc_aliases
        tasks_from: main_env
  roles:
    - atd
    - logrotate
    - environment
    - etc_services
    - machine
    - sudo
    - system_groups
    - nsswitch
    - tzdata
    - tcpwrappers
    - role: secret
      secret__directories: ["{{ etc_aliases__secret__directories }}"]
    - etc_aliases
