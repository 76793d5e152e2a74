- hosts: all
  vars: {web_sites: [{name: shop}]}
  tasks:
    - debug: {msg: "{{ ansible_system == 'Linux' | ternary('a', 'b') }}"}  # mistake
    - ping:
      when: ansible_system == ('Linux' or 'Darwin')  # mistake
    - ping:
      when: ansible_hostname == ansible_hostname  # mistake
    - ping:
      when: inventory_hostname in groups  # mistake
    - debug: {msg: "{{ web_sites | sort(attribute='nmae') }}"}  # mistake
    - debug: {msg: "{{ web_sites | selectattr('name', 'equalto') }}"}  # mistake
