- hosts: all
  vars:
    with_tools: false
    tools: [git]
  tasks:
    - package: {name: "{{ tools }}"}
      when: with_tools
