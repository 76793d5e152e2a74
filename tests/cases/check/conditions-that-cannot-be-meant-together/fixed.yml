- hosts: all
  vars: {tier: web}
  tasks:
    - ping:
      when: tier != 'web' and tier != 'db'
    - ping:
      when:
        - ansible_system == 'Linux'
        - tier == 'web'
    - debug:
        msg: "{{ tier == 'web' and 'yes' or 'no' }}"
    - ping:
      when: ansible_env.PROXY is undefined or ansible_env.PROXY != ''
    - ping:
      when: tier is defined
    - ping:
      when: ansible_mounts | length > 0
