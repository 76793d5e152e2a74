# The last item reads what the earlier ones set, through a variable of another file.
- hosts: localhost
  gather_facts: false
  vars_files: [earlier.yml]
  tasks:
    - set_fact:
        latest: "{{ earlier if item == 'last' else item }}"
      loop: [a, b, last]
    - assert: {that: "latest == ['a', 'b']"}
