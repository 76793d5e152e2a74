- hosts: localhost
  gather_facts: false
  tasks:
    - command: id
      become: true
      retries: 3
      until: true
      delegate_to: "{{ groups['all'][0] }}"
