- hosts: all
  tasks:
    - service_facts:
    - ping:
      when: "'nginx.service' in ansible_facts.services"
    - package_facts:
    - debug:
        msg: "{{ ansible_facts.packages['nginx'][0].version }}"
