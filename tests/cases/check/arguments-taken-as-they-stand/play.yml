- hosts: all
  vars: {web_root: /srv/web}
  tasks:
    - file: {path: "{{ web_root }}/*.log", state: absent}  # mistake
    - file: {path: "{{ web_root }} /cache", state: directory}  # mistake
    - file: {path: /srv, owner: "web:web"}  # mistake
    - blockinfile: {path: /a, block: b, marker: "# web"}  # mistake
    - lineinfile: {path: /a, regexp: ^(a), line: '\1 b'}  # mistake
    - {command: make, environment: {PATH: "/opt/bin:$PATH"}}  # mistake
    - set_fact: {data_directory: " {{ ansible_user_dir }} "}  # mistake
    - debug: {msg: " {{ ansible_user_dir }} "}
