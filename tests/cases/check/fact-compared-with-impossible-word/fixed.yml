- hosts: all
  tasks:
    - ping:
      when: ansible_os_family == "RedHat"
    - ping:
      when: ansible_facts['os_family'] in ["Debian", "Suse"]
    - ping:
      when: ansible_distribution | lower != "ubuntu"
    - ping:
      when: ansible_distribution in ["CentOS", "Centos", "Kali"]
