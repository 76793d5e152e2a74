- hosts: all
  vars: {web_sites: [{name: shop}]}
  tasks:
    - debug: {msg: "{{ (ansible_system == 'Linux') | ternary('a', 'b') }}"}
    - ping:
      when: ansible_system in ['Linux', 'Darwin']
    - ping:
      when: ansible_hostname == inventory_hostname
    - ping:
      when: inventory_hostname in groups.all
    - debug: {msg: "{{ web_sites | sort(attribute='name') }}"}
    - debug: {msg: "{{ web_sites | selectattr('name', 'equalto', 'shop') }}"}
    - debug: {msg: "{{ (ansible_memtotal_mb * 0.5) | int }}"}
    - set_fact: {names: "{{ names | default([]) + [item] }}"}
      loop: [a, b]
    - when: home is not defined
      block:
        - set_fact: {home: /a}
      rescue:
        - set_fact: {home: /b}
    - debug: {msg: "{{ hostvars[item].ansible_host }}"}
      loop: "{{ groups.all }}"
