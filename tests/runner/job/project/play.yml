- name: Everything that makes an event
  hosts: all
  gather_facts: false
  roles: [web]
  tasks:
    - name: Loop
      debug:
        msg: "{{ item }}"
      with_items: [1, 2, 3]
      when: item != 2
      failed_when: item == 3
      ignore_errors: true

    - name: Skip
      debug:
      when: false

    - block:
        - fail:
            msg: on purpose
      rescue:
        - name: Remember
          set_fact:
            rescued: true
            cacheable: true

    - include_tasks: included.yml

    - name: Hide
      debug:
        msg: "{{ 'classi' ~ 'fied' }}"
      no_log: true

    - name: Retry
      debug:
        msg: again
      until: false
      retries: 1
      delay: 0
      ignore_errors: true

    - set_stats:
        data: {release: 7}
        aggregate: false

    - name: Fail on one host
      fail:
      when: inventory_hostname == 'two'

- hosts: all
  gather_facts: false
  serial: 1
  tasks:
    - meta: noop

- hosts: nothing
  gather_facts: false
