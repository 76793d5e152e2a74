- hosts: all
  tasks:
    - copy:
        content: "admin ALL=(ALL) ALL"
        dest: /etc/sudoers.d/admin
        validate: visudo -c  # mistake
    - get_url:
        url: https://example.org/app.tgz
        dest: /tmp/app.tgz
        checksum: 0968ea19  # mistake
    - lineinfile:
        path: /etc/app.conf
        line: port=80
        backrefs: true  # mistake
    - file:
        path: /srv/old
        state: absent
        recurse: true  # mistake
    - unarchive:
        dest: /srv
        src: https://example.org/app.tgz  # mistake
