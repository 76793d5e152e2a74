- hosts: all
  vars: {accounts: {ada: {shell: /bin/sh}}}
  tasks:
    - debug:
        msg: "{{ item.value.shell }}"
      with_dict: "{{ accounts }}"
