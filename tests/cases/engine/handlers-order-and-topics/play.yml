# Handlers run once, in the order they are defined. One that notifies an earlier one is heard at the next flush.
- hosts: localhost
  gather_facts: false
  vars: {trail: [], last_name: last}
  tasks:
    - debug:
      changed_when: true
      notify: [last, topic, topic]
    - debug:
      notify: never
    - meta: flush_handlers
    - assert: {that: "trail == ['listener', 'last']"}
  post_tasks:
    - assert: {that: "trail == ['listener', 'last', 'first']"}
  handlers:
    - name: first
      set_fact: {trail: "{{ trail + ['first'] }}"}
    - name: never
      fail:
    - name: listener
      listen: topic
      set_fact: {trail: "{{ trail + ['listener'] }}"}
    - name: "{{ last_name }}"
      set_fact: {trail: "{{ trail + ['last'] }}"}
      changed_when: true
      notify: first
