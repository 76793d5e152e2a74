- name: Reload
  ansible.builtin.shell: echo reloaded >>/etc/site/log
