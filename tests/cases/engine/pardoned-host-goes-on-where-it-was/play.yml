# After `clear_host_errors`, a host that was unreachable does the tasks that it missed, within their blocks.
- hosts: all
  gather_facts: false
  vars: {steps: []}
  tasks:
    - block:
        - ping:
          vars:
            ansible_connection: "{{ 'ssh' if inventory_hostname == 'b' else 'local' }}"
            ansible_ssh_executable: ./refuse
        - set_fact: {steps: "{{ steps + ['body'] }}"}
        - fail:
      rescue:
        - set_fact: {steps: "{{ steps + ['rescue'] }}"}
      always:
        - set_fact: {steps: "{{ steps + ['always'] }}"}
    - meta: clear_host_errors
    - assert:
        that: steps == ['body', 'rescue', 'always']
