# Every module with a mode refuses a decimal one before it changes anything, also in Python. `0764` is the number 500,
# and works since it is written with its zero.
- hosts: localhost
  gather_facts: false
  vars:
    path: "{{ playbook_dir }}/out/file"
  tasks:
    - file: {path: "{{ playbook_dir }}/out", state: directory}
    - block:
        - {copy: {dest: "{{ path }}", content: text, mode: "{{ item }}"}, loop: [400, 440, 600, 755, 1777, 4755]}
        - {copy: {src: library, dest: "{{ path }}", directory_mode: 755}}
        - {lineinfile: {path: "{{ path }}", line: text, create: true, mode: 640}}
        - {write: {path: "{{ path }}", mode: 644}}
      ignore_errors: true
    - assert:
        that: query('fileglob', playbook_dir ~ '/out/*') == [] and path is not exists
    - copy: {dest: "{{ path }}", content: text, mode: 0764}
      register: copied
      failed_when: copied.mode != '0764'
    - write: {path: "{{ path }}", mode: 420}
