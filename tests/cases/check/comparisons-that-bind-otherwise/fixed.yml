- hosts: all
  vars: {web_sites: [{name: shop}]}
  tasks:
    - debug: {msg: "{{ (ansible_system == 'Linux') | ternary('a', 'b') }}"}
    - ping:
      when: ansible_system in ['Linux', 'Darwin']
    - ping:
      when: ansible_hostname == inventory_hostname
    - ping:
      when: inventory_hostname in groups.all
    - debug: {msg: "{{ web_sites | sort(attribute='name') }}"}
    - debug: {msg: "{{ web_sites | selectattr('name', 'equalto', 'shop') }}"}
