- hosts: localhost
  gather_facts: false
  tasks:
    - command: echo {{ item }}
      register: r
      loop: [1, 2]
      when: item > 1
    - debug: {msg: "{{ item.stdout | default('') }}"}
      loop: "{{ r.results }}"
