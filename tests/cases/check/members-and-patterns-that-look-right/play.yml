- hosts: all
  vars: {settings: {}, site_serial_default: 1}
  tasks:
    - ping:
      when: inventory_hostname is search('\b' ~ 'web')  # mistake
    - debug: {msg: "{% for k, v in settings.items %}{{ k }}{% endfor %}"}  # mistake
    - {stat: {path: /etc/hosts}, register: hosts_file}
    - debug: {msg: "{{ hosts_file.stat.owner | default('root') }}"}  # mistake
    - debug: {msg: "{{ is_enabld | ternary(1, 2, 3) }}"}  # mistake
    - assert: {that: "{{ item }}"}
      loop:
        - inventory_hostname in == 1  # mistake
    - {command: "id {{ item }}", loop: "{{ group_names }}", register: ids, when: item is search('web')}
    - debug: {msg: "{{ item.stdout }}"}  # mistake
      loop: "{{ ids.results }}"
    - ping:
      when:
        - "'audit' in ansible_cmdline  # mistake
        - ansible_cmdline.audit == '0'"
    - debug: {msg: "[ '{{ inventory_hostname }}' ] + {{ group_names }}"}  # mistake
    - ping:
      vars: {services: [node]}
      when: services == "timelord"  # mistake
    - {command: id, register: first_check}
    - command: w
      register: second_check
      changed_when: second_check.rc == 1
      failed_when: first_check.rc > 1  # mistake
