- hosts: all
  tasks:
    - async_status: {jid: "1"}
      register: job
    - debug:
        msg: "{{ job.instances }}"
      when: job.finished
