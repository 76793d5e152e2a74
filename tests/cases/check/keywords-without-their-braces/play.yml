- hosts: all
  vars:
    proxy_settings: {http_proxy: "http://proxy:3128"}
    base_packages: [git, curl]
  tasks:
    - ping:
      delegate_to: groups['all'][0]  # mistake
    - command: curl example.org
      environment: proxy_settings  # mistake
    - package:
        name: base_packages  # mistake
    - set_fact:
        base-url: example.org  # mistake
    - slurp: {src: /etc/app.json}
      register: settings
    - debug:
        msg: "{{ settings.content | from_json }}"  # mistake
