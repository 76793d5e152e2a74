- hosts: all
  vars: {app_version: latest}
  tasks:
    - debug:
      when: app_version is version('1', '>=')  # mistake
    - set_fact:
        app_version: "{{ lookup('env', 'VERSION') }}"
      until: app_version is version('1', '>=')
