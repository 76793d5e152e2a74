- hosts: all
  tasks:
    - blockinfile:
        path: /etc/hosts
        block: "10.0.0.1 {{ item }}"  # mistake
        marker: "# {mark} hosts"
      loop: [db, web]
    - copy:
        content: "{{ item }}"  # mistake
        dest: /etc/app/name
      loop: [db, web]
