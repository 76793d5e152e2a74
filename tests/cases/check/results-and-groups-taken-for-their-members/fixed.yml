- hosts: all
  tasks:
    - stat: {path: /etc/app.conf}
      register: config
    - command: ls /srv
      register: sites
    - debug: {msg: absent}
      when: not config.stat.exists
    - debug: {msg: web}
      when: inventory_hostname in groups['all']
    - debug: {msg: "{{ item }}"}
      with_items: "{{ sites.stdout_lines }}"
    - debug:
        msg: "sites: {{ sites.stdout.lower() }}"
    - debug: {msg: text}
      when: sites.stdout.lower is defined
