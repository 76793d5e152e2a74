- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
        msg:
          - "{{ '%s:%s' % (inventory_hostname, 80) }}"
          - "{{ '%s' % inventory_hostname }}"
          - "{{ '{}:{}'.format(inventory_hostname, 80) }}"
          - "{{ '{host}'.format(host=inventory_hostname) }}"
          - "{{ 'a{}'.format(inventory_hostname) }}"
          - "{{ '{:>12s}{:03d}'.format(inventory_hostname, 7) }}"
