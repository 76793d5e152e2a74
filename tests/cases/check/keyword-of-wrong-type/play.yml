- hosts: localhost
  gather_facts: false
  tasks:
    - command: id
      become: root  # mistake
      retries: many  # mistake
      until: true
      delegate_to: "{{ groups['all'] }}"  # mistake
