- hosts: all
  tasks:
    - set_fact: {tls_option: --tls}
      when: ansible_domain != ''
    - debug:
        msg: "{{ tls_option | default('') }}"
      when: ansible_system == 'Linux'
    - block:
        - command: join-domain
          register: joining
          when: ansible_domain != ''
      rescue:
        - debug: {msg: "{{ joining.stderr }}"}
