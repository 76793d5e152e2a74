- hosts: localhost
  tasks:
    - file:
        path: /srv/app
        state: "{{ 'directory' if ansible_os_family == 'Debian' else 'removed' }}"  # mistake
        mode: "{{ app_mode | default(755) }}"  # mistake
    - debug: {msg: "{{ 'loud' if lookup('env', 'DEBUG') | default('false', true) else 'quiet' }}"}  # mistake
