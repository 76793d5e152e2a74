- hosts: all
  tasks:
    - set_fact:
        full_mounts: "{{ full_mounts | default([]) + [item.mount] }}"
      loop: "{{ ansible_mounts }}"
      when: item.size_available == 0
    - debug:
        msg: "{{ full_mounts }}"  # mistake
