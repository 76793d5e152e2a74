- hosts: all
  tasks:
    - command: cat /etc/release
      register: release
    - set_fact:
        release: "{{ release.stdout }}"
    - debug:
      when: release is skipped  # mistake
