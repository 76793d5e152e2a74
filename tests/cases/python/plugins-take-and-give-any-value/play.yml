- hosts: localhost
  gather_facts: false
  vars_files: [secrets.yml]
  vars:
    numbers: [1]
    grown: "{% set _ = numbers | push(2) %}{{ numbers }}"
    spaced: "{% set space = namespace(size=3) %}{{ space | read('size') }}"
  tasks:
    - assert:
        that:
          - (1, 2) | kind == 'tuple' and 'a'.encode() | kind == 'bytes'
          - (1, 2) | same | type_debug == 'tuple'
          - grown == [1, 2]
          - spaced == 3
          - ('/etc/hosts' | path).name == 'hosts'
          - ('/etc/hosts' | path).with_name('motd') | string == '/etc/motd'
          - ('/etc/hosts' | path) == ('/etc//hosts' | path)
          - "'/etc/hosts' | path | kind == 'PurePosixPath'"
          - ('/etc/hosts' | path).colour is undefined
          - (hostvars | same).other.url == 'web:80'
          - hostvars.other | read('url') == 'web:80'
          - token | is_vaulted and token | same | is_vaulted and not token | upper | is_vaulted
          - "'!vault' in [token] | same | to_yaml(vault_behavior='keep_encrypted')"
