- hosts: all
  tasks:
    - stat: {path: /etc/app.conf}
      register: config
    - command: ls /srv
      register: sites
    - debug: {msg: absent}
      when: config.stat.exists == 'False'  # mistake
    - debug: {msg: web}
      when: inventory_hostname == groups['all']  # mistake
    - debug: {msg: "{{ item }}"}
      with_items: "{{ sites }}"  # mistake
    - debug:
        msg: "sites: {{ sites.stdout.lower }}"  # mistake
    - debug: {msg: text}
      when: sites.stdout.lower is defined
