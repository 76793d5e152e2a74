- hosts: all
  vars:
    proxy_settings: {http_proxy: "http://proxy:3128"}
    base_packages: [git, curl]
  tasks:
    - ping:
      delegate_to: "{{ groups['all'][0] }}"
    - command: curl example.org
      environment: "{{ proxy_settings }}"
    - package:
        name: "{{ base_packages }}"
    - set_fact:
        base_url: example.org
    - slurp: {src: /etc/app.json}
      register: settings
    - debug:
        msg: "{{ settings.content | b64decode | from_json }}"
