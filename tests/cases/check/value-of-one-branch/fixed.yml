- hosts: localhost
  tasks:
    - file:
        path: /srv/app
        state: "{{ 'directory' if ansible_os_family == 'Debian' else 'absent' }}"
        mode: "{{ app_mode | default('0755') }}"
    - debug: {msg: "{{ 'loud' if lookup('env', 'DEBUG') | default('false', true) | bool else 'quiet' }}"}
