# A forced link is refused if it would lead back to what it replaces, by whatever way. ansible-core 2.22 destroys the file.
- hosts: localhost
  gather_facts: false
  tasks:
    - shell: mkdir real && echo only copy >real/file && ln -s real alias && ln -s real/file pointer
    - file: {src: "{{ item }}", dest: "{{ playbook_dir }}/real/file", state: link, force: true}
      loop: [file, ../real/file, ../alias/file, "{{ playbook_dir }}/pointer"]
      register: linked
      failed_when: "'leads back' not in linked.msg"
    - assert:
        that: lookup('file', 'real/file') == 'only copy'
