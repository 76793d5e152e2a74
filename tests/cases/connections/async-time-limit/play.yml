- hosts: all
  gather_facts: false
  vars:
    ansible_async_dir: "{{ playbook_dir }}/jobs"
  tasks:
    - {command: sleep 600, async: 1, poll: 0, register: job}
    - async_status: {jid: "{{ job.ansible_job_id }}"}
      register: status
      until: status is finished
      retries: 300
      delay: 0.1
      failed_when: false
    - assert:
        that: status.msg == 'Timeout exceeded'
