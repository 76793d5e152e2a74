- name: First {{ word | default('play') }}
  hosts: one
  gather_facts: false
  tags: outer
  roles: [{role: greet, tags: role}]
  tasks:
    - name: Show
      debug: {msg: "{{ word | default('none') }} {{ count | default(0) | type_debug }} {{ ansible_check_mode }}"}
      tags: [show, "{{ 'made' }}"]
    - block:
        - debug: {msg: in block}
      rescue:
        - {name: Rescue, debug: }
    - {name: Rare, fail: , tags: never}

- hosts: [two]
  gather_facts: false
  tasks:
    - {name: Last, ping: }
