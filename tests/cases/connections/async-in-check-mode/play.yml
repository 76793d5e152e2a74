- hosts: all
  gather_facts: false
  vars:
    ansible_async_dir: "{{ playbook_dir }}/jobs"
  tasks:
    - file: {path: made, state: touch}
      check_mode: true
      async: 60
      poll: 0
      register: job
    - async_status: {jid: "{{ job.ansible_job_id }}"}
      register: status
      until: status is finished
      retries: 300
      delay: 0.1
    - assert:
        that:
          - status is changed
          - (playbook_dir ~ '/made') is not exists
