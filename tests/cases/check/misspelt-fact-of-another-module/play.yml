- hosts: all
  tasks:
    - service_facts:
    - debug:
      when: ansible_facts.service['cron'] is defined  # mistake
