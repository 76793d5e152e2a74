- hosts: all
  vars: {tier: web}
  tasks:
    - ping:
      when: tier != 'web' or tier != 'db'  # mistake
    - ping:
      when:
        - ansible_system == 'Linux'
        - ansible_system == 'Darwin'  # mistake
    - debug:
        msg: "{{ 1 if tier == 'web' or 'db' else 2 }}"  # mistake
    - ping:
      when: ansible_env.PROXY is defined or ansible_env.PROXY != ''  # mistake
    - ping:
      when: "'tier' is defined"  # mistake
    - ping:
      when: ansible_mounts | length | bool  # mistake
