- hosts: all
  vars:
    with_tools: false
    tools: [git]
  tasks:
    - package: {name: "{{ item }}"}  # mistake
      when: with_tools
