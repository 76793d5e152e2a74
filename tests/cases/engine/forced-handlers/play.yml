- hosts: web
  gather_facts: false
  force_handlers: true
  tasks:
    - debug:
      changed_when: inventory_hostname != 'c'
      notify: mark
    - fail:
      when: inventory_hostname == 'a'
  post_tasks:
    - assert: {that: "hostvars.a.marked and hostvars.b.marked and hostvars.c.marked is undefined"}
  handlers:
    - name: mark
      set_fact: {marked: true}
