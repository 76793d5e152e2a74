- hosts: localhost
  tasks:
    - debug: {msg: "{{ ansible_facts.os_family }}"}
    - debug: {msg: "{{ ansible_facts['distribution'] }}"}
    - debug: {msg: "{{ ansible_default_ipv4.address }}"}
    - debug: {msg: "{{ ansible_facts.eth0.ipv4 }} {{ ansible_facts.ansible_local }}"}
