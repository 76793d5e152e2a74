- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ backup_target | default('') }}"}
      when: tier == 'gold'
