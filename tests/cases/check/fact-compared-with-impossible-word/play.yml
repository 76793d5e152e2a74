- hosts: all
  tasks:
    - ping:
      when: ansible_os_family == "Redhat"  # mistake
    - ping:
      when: ansible_facts['os_family'] in ["Ubuntu", "Suse"]  # mistake
    - ping:
      when: ansible_distribution | lower != "Ubuntu"  # mistake
    - ping:
      when: ansible_distribution in ["CentOS", "Centos", "Kali"]
