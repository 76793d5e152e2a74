- hosts: localhost
  tasks:
    - debug: {msg: "{{ ansible_facts.os_famly }}"}  # mistake
    - debug: {msg: "{{ ansible_facts['ansible_distribution'] }}"}  # mistake
    - debug: {msg: "{{ ansible_default_ipv4.adress }}"}  # mistake
    - debug: {msg: "{{ ansible_facts.eth0.ipv4 }} {{ ansible_facts.ansible_local }}"}
