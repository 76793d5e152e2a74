- hosts: all
  tasks:
    - stat: {path: /srv}
      register: site_root
    - ping:
      when: root_check is defined and root_check.stat.exists  # mistake
    - set_fact:
        all_users: "{{ _all_users | default([]) + [item] }}"  # mistake
      loop: [a, b]
    - debug:
        msg: "{% if title is defined %}{{ page_title }}{% endif %}"  # mistake
