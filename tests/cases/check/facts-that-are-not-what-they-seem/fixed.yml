- hosts: all
  tasks:
    - service_facts:
    - ping:
      when: ansible_eth0.ipv4.address == 'a'
    - ping:
      when: ansible_default_ipv4.address == 'a'
    - ping:
      when: ansible_distribution in ['Debian', 'Ubuntu']
    - ping:
      when: ansible_distribution in ['Debian', 'Kali']
    - ping:
      when: ansible_distribution in ['RedHat', 'Red Hat Enterprise Linux']
    - ping:
      when: ansible_distribution_version == '22.04'
    - ping:
      when: ansible_distribution_release == 'Core'
    - ping:
      when: ansible_selinux != 'False'
    - ping:
      when: ansible_selinux.mode | default('') == 'enforcing'
    - ping:
      when: ansible_version.full is version('2.18', '>')
    - ping:
      when: hostvars[inventory_hostname].ansible_host == 'a'
    - ping:
      when: hostvars[groups.all[0]].ansible_host == 'a'
    - ping:
      when: ansible_facts.services['web.service'].state == 'running'
    - ping:
      when: ansible_system in ['FreeBSD', 'NetBSD']
    - ping:
      when: ansible_facts['default_ipv4']['address'] is defined
    - ping:
      when: ('HOME' in ansible_env)
    - debug:
        msg: "{{ item.value.size | default(1) }}"
      loop: "{{ ansible_local | dict2items }}"
    - debug: {msg: "{{ ansible_local.routes | default(['0.0.0.0/0']) | join(',') }}"}
