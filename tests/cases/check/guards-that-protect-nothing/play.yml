# Inputs: proxy_url, proxy_port
- hosts: all
  tasks:
    - debug: {msg: "{{ proxy_url }}"}  # mistake
      when: proxy_url is not defined
    - debug:
        msg:
          - "{% if proxy_url is undefined %}{{ proxy_url }}{% endif %}"  # mistake
          - "{{ '' if proxy_url is defined else proxy_url }}"  # mistake
          - "{% if proxy_url is undefined %}{% set proxy_url = '' %}{{ proxy_url }}{% endif %}"
    - ping:
      when: proxy_port > 0 and proxy_port is defined  # mistake
