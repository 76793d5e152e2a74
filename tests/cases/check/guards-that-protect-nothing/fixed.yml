# Inputs: proxy_url, proxy_port
- hosts: all
  tasks:
    - debug: {msg: "{{ proxy_url }}"}
      when: proxy_url is defined
    - debug:
        msg:
          - "{% if proxy_url is defined %}{{ proxy_url }}{% endif %}"
          - "{{ proxy_url if proxy_url is defined else '' }}"
          - "{% if proxy_url is undefined %}{% set proxy_url = '' %}{{ proxy_url }}{% endif %}"
    - ping:
      when: proxy_port is defined and proxy_port > 0
