- name: Write the settings
  ansible.builtin.template: {src: site.conf.j2, dest: /etc/site/site.conf, mode: "0644"}
  notify: Reload
