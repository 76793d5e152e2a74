- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "{{ restarted }}"}  # mistake
    - command: id
      notify: Restart
    - meta: flush_handlers
    - debug: {msg: "{{ restarted }}"}
  handlers:
    - name: Restart
      set_fact: {restarted: true}
