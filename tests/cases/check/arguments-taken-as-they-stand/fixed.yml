- hosts: all
  vars: {web_root: /srv/web}
  tasks:
    - file: {path: "{{ web_root }}/{{ 'a' * 2 }}.log", state: absent}
    - file: {path: "{{ web_root }}/My Files", state: directory}
    - file: {path: /srv, owner: web, group: web}
    - blockinfile: {path: /a, block: b, marker: "# {mark} web"}
    - lineinfile: {path: /a, regexp: ^(a), line: '\1 b', backrefs: true}
    - {command: make, environment: {PATH: "/opt/bin:{{ ansible_env.PATH }}"}}
    - set_fact: {data_directory: "{{ ansible_user_dir }}"}
    - debug: {msg: " {{ ansible_user_dir }} "}
