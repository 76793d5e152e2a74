- hosts: all
  vars: {ca_host: one, ca_delegate: two, ca_group: three}
  tasks:
    - debug:
        msg: "{{ ca_delegate | default('ca_host') }}"  # mistake
    - debug:
        msg: "{{ ca_group | default('ca_host') }}"
