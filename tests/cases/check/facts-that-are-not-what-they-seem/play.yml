- hosts: all
  tasks:
    - service_facts:
    - ping:
      when: ansible_eth0.ipv4.macaddress == 'a'  # mistake
    - ping:
      when: ansible_default_ipv4.ip == 'a'  # mistake
    - ping:
      when: ansible_distribution == ['Debian', 'Ubuntu']  # mistake
    - ping:
      when: ansible_distribution in ['Debian, Ubuntu']  # mistake
    - ping:
      when: ansible_distribution == 'Red Hat Enterprise Linux'  # mistake
    - ping:
      when: ansible_distribution_major_version == '22.04'  # mistake
    - ping:
      when: ansible_distribution_release == 'Jammy'  # mistake
    - ping:
      when: ansible_selinux == 'enabled'  # mistake
    - ping:
      when: ansible_selinux.status == 'enforcing'  # mistake
    - ping:
      when: ansible_version is version('2.18', '>')  # mistake
    - ping:
      when: hostvars['inventory_hostname'].ansible_host == 'a'  # mistake
    - ping:
      when: hostvars[groups.all].ansible_host == 'a'  # mistake
    - ping:
      when: ansible_facts.services['web.service'].state == 'started'  # mistake
    - ping:
      when: ansible_system in ['FreeBSD' 'NetBSD']  # mistake
    - ping:
      when: ansible_facts['default_ipv4.address'] is defined  # mistake
    - ping:
      when: ansible_env.has_key('HOME')  # mistake
    - debug:
        msg: "{{ item.size | default(1) }}"  # mistake
      loop: "{{ ansible_local | dict2items }}"
    - debug: {msg: "{{ ansible_local.routes | default('0.0.0.0/0') | join(',') }}"}  # mistake
