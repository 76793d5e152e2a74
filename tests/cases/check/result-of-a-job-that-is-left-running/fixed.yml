- hosts: all
  tasks:
    - command: make
      async: 600
      poll: 0
      register: build
    - debug: {msg: "{{ build.ansible_job_id }}"}
