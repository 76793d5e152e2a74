- hosts: localhost
  gather_facts: false
  vars:
    accounts:
      - {name: ann, logins: [a]}
  tasks:
    - debug: {msg: "{{ item.name }}"}  # mistake
      with_indexed_items: "{{ accounts }}"
    - debug: {msg: "{{ item.1 }}"}
      with_subelements: ["{{ accounts }}", keys]  # mistake
    - debug: {msg: "{{ item }}"}
      with_first_found:
        - file: [play.yml]  # mistake
    - lineinfile:
        path: /etc/ntp.conf
        regexp: "^pool"
        line: "pool {{ item }}"  # mistake
      loop: [one, two]
      when: false
