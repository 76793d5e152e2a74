- hosts: localhost
  gather_facts: false
  tasks:
    - {template: {dest: made}, failed_when: false, ignore_errors: true, register: template_result}
    - {unarchive: {dest: made}, failed_when: false, ignore_errors: true, register: unarchive_result}
    - {fetch: {dest: made}, failed_when: false, ignore_errors: true, register: fetch_result}
    - {assemble: {dest: made}, failed_when: false, ignore_errors: true, register: assemble_result}
    - {copy: {dest: made}, failed_when: false, register: copy_result}
    - assert:
        that:
          - template_result is failed and unarchive_result is failed
          - fetch_result is failed and assemble_result is failed
          - copy_result is not failed
