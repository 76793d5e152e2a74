- hosts: all
  vars: {accounts: {ada: {shell: /bin/sh}}}
  tasks:
    - debug:
        msg: "{{ item.shell }}"  # mistake
      with_dict: "{{ accounts }}"
