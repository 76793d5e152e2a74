- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ backup_target }}"}  # mistake
      when: tier == 'gold'
