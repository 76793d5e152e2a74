# Hosts that read different files, or the same under different names, keep their own variables.
- hosts: web
  gather_facts: false
  tasks:
    - include_vars: {file: all.yml, name: "of_{{ inventory_hostname }}"}
    - include_vars: "{{ inventory_hostname }}.yml"
    - include_vars: all.yml
    - include_vars: {file: "{{ inventory_hostname }}.yml", name: nested}
    - assert:
        that:
          - q('varnames', '^of_') == ['of_' ~ inventory_hostname]
          - own == inventory_hostname
          - flag is boolean == (inventory_hostname == 'b')
          - nested.flag is boolean == (inventory_hostname == 'b')
