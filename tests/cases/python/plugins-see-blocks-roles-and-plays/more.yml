- name: Included
  debug: {msg: "{{ from_callback }} {{ inventory_note }}"}
  become_user: "{{ who }}"
