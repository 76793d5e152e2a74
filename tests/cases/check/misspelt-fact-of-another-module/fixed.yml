- hosts: all
  tasks:
    - service_facts:
    - debug:
      when: ansible_facts.services['cron'] is defined
