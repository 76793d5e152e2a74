# This also runs before `create`, when there is no host yet.
- hosts: all
  gather_facts: false
  become: true
  tasks:
    - ansible.builtin.lineinfile: {path: /etc/site/log, line: cleaned}
      when: molecule_instance_config is exists
