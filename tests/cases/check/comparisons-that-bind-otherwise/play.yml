- hosts: all
  vars: {web_sites: [{name: shop}]}
  tasks:
    - debug: {msg: "{{ ansible_system == 'Linux' | ternary('a', 'b') }}"}  # mistake
    - ping:
      when: ansible_system == ('Linux' or 'Darwin')  # mistake
    - ping:
      when: ansible_hostname == ansible_hostname  # mistake
    - ping:
      when: inventory_hostname in groups  # mistake
    - debug: {msg: "{{ web_sites | sort(attribute='nmae') }}"}  # mistake
    - debug: {msg: "{{ web_sites | selectattr('name', 'equalto') }}"}  # mistake
    - debug: {msg: "{{ ansible_memtotal_mb * 0.5 | int }}"}  # mistake
    - set_fact: {names: "{{ names | default([]) + item }}"}  # mistake
      loop: [a, b]
    - when: home is not defined  # mistake
      block:
        - set_fact: {home: /a}
        - file: {path: "{{ home }}"}
    - debug: {msg: "{{ hostvars['item'].ansible_host }}"}  # mistake
      loop: "{{ groups.all }}"
