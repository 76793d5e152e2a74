- hosts: all
  vars:
    with_extras: false
  tasks:
    - file: {path: "{{ item.path }}", owner: "{{ item.owner }}"}  # mistake
      when: with_extras
      loop:
        - {path: /a, owner: root}
        - {path: /b, user: root}
    - file: {path: "{{ item.path }}", owner: "{{ item.owner }}"}
      when: item.is_owned
      loop:
        - {path: /a, is_owned: true, owner: root}
        - {path: /b, is_owned: false}
