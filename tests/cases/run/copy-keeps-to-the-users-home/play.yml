# A HOME in the task's environment does not move the `~` in the `dest` of `copy`.
- hosts: localhost
  gather_facts: false
  tasks:
    - copy: {content: text, dest: "~/{{ playbook_dir | relpath('~' | expanduser) }}/note"}
      environment: {HOME: /nowhere/at/all/in/this/tree}
      failed_when: (playbook_dir ~ '/note') is not file
