- name: Reload
  set_fact: {calls: "{{ calls + ['reload ' ~ use] }}"}
- name: Listener
  set_fact: {calls: "{{ calls + ['listener ' ~ use] }}"}
  listen: settings changed
