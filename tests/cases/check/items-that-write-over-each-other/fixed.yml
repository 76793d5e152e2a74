- hosts: all
  tasks:
    - blockinfile:
        path: /etc/hosts
        block: "10.0.0.1 {{ item }}"
        marker: "# {mark} {{ item }}"
      loop: [db, web]
    - copy:
        content: "{{ item }}"
        dest: /etc/app/{{ item }}
      loop: [db, web]
