- hosts: all
  tasks:
    - ping:
    - ping:
      when: "'nginx.service' in ansible_facts.services"  # mistake
    - package_facts:
    - debug:
        msg: "{{ ansible_facts.packages['nginx'].version }}"  # mistake
