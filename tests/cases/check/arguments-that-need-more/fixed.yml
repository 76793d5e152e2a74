- hosts: all
  tasks:
    - copy:
        content: "admin ALL=(ALL) ALL"
        dest: /etc/sudoers.d/admin
        validate: visudo -cf %s
    - get_url:
        url: https://example.org/app.tgz
        dest: /tmp/app.tgz
        checksum: sha256:0968ea19
    - lineinfile:
        path: /etc/app.conf
        line: port=80
        backrefs: false
    - file:
        path: /srv/old
        state: absent
        recurse: false
    - unarchive:
        dest: /srv
        src: https://example.org/app.tgz
        remote_src: true
