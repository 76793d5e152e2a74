- hosts: all
  vars:
    end_sessions: true
  tasks:
    - ping:
      when: serve_api is defined and serve_api
    - debug:
        msg: "{{ group_names | difference(['web']) }}"
