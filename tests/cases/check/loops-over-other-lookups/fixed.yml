- hosts: localhost
  gather_facts: false
  vars:
    accounts:
      - {name: ann, logins: [a]}
  tasks:
    - debug: {msg: "{{ item.1.name }}"}
      with_indexed_items: "{{ accounts }}"
    - debug: {msg: "{{ item.1 }}"}
      with_subelements: ["{{ accounts }}", logins]
    - debug: {msg: "{{ item }}"}
      with_first_found:
        - files: [play.yml]
    - lineinfile:
        path: /etc/ntp.conf
        regexp: "^pool {{ item }}"
        line: "pool {{ item }}"
      loop: [one, two]
      when: false
