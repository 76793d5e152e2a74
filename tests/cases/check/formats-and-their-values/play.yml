- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
        msg:
          - "{{ '%s:%s' % inventory_hostname }}"  # mistake
          - "{{ '%d' % inventory_hostname }}"  # mistake
          - "{{ '{}:{}'.format(inventory_hostname) }}"  # mistake
          - "{{ '{host}'.format(name=inventory_hostname) }}"  # mistake
          - "{{ 'a%s'.format(inventory_hostname) }}"  # mistake
          - "{{ '{:>12s}{:03d}'.format(inventory_hostname, 7) }}"
