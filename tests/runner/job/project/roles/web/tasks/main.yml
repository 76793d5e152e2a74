- name: Change something
  command: echo changed
  notify: Restart
