- hosts: localhost
  gather_facts: false
  tasks:
    - fail:

- hosts: localhost
  gather_facts: false
  tasks:
    - block:
        - fail:
        - name: Second
          set_fact: {started: true}
      always:
        - assert: {that: started}
