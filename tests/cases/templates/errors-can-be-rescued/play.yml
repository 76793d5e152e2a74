# A failure has the phrase that playbooks match on, and a branch that is not taken cannot fail.
- hosts: localhost
  gather_facts: false
  vars:
    settings: {port: 80}
  tasks:
    - block:
        - debug:
            msg: "{{ lookup('template', 'site.j2') }}"
      rescue:
        - assert:
            that:
              - ansible_failed_result.msg is contains("object of type 'dict' has no attribute 'prot'")
              - true | ternary(1, '{' | from_json) == 1
