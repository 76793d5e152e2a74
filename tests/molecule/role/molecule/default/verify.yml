- hosts: all
  tasks:
    - ansible.builtin.slurp: {src: /etc/site/site.conf}
      register: settings
    - ansible.builtin.assert: {that: "settings.content | b64decode | trim == 'workers = 8'"}
