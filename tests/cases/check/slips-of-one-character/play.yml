- hosts: all
  vars:
    end_sessions:: true  # mistake
  tasks:
    - ping:
      when: Serve_api is defined and serve_api  # mistake
    - debug:
        msg: "{{ group_names | difference('web') }}"  # mistake
