# `tempfile` draws its names from the letters that Python does.
- hosts: localhost
  gather_facts: false
  tasks:
    - {tempfile: {path: "{{ playbook_dir }}", state: "{{ item }}"}, loop: [file, directory, file], register: made}
    - assert:
        that: made.results | map(attribute='path') | map('basename') | reject('match', 'ansible[.][a-z0-9_]{8}$') | list == []
