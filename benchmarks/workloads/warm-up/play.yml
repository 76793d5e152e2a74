- name: Open the connections, so that no engine is timed logging in
  hosts: all
  gather_facts: false
  tasks:
    - ping:
