- hosts: all
  tasks:
    - stat: {path: /srv}
      register: site_root
    - ping:
      when: site_root is defined and site_root.stat.exists
    - set_fact:
        all_users: "{{ all_users | default([]) + [item] }}"
      loop: [a, b]
    - debug:
        msg: "{% if page_title is defined %}{{ page_title }}{% endif %}"
