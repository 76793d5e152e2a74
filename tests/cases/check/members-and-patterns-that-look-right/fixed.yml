- hosts: all
  vars: {settings: {}, site_serial_default: 1}
  tasks:
    - ping:
      when: inventory_hostname is search('\\b' ~ 'web')
    - debug: {msg: "{% for k, v in settings.items() %}{{ k }}{% endfor %}"}
    - {stat: {path: /etc/hosts}, register: hosts_file}
    - debug: {msg: "{{ hosts_file.stat.pw_name | default('root') }}"}
    - debug: {msg: "{{ true | ternary(1, 2, 3) }}"}
    - assert: {that: "{{ item }}"}
      loop:
        - inventory_hostname != ""
    - {command: "id {{ item }}", loop: "{{ group_names }}", register: ids, when: item is search('web')}
    - debug: {msg: "{{ item.stdout }}"}
      loop: "{{ ids.results }}"
      when: item is not skipped
    - ping:
      when:
        - "'audit' in ansible_cmdline"
        - ansible_cmdline.audit == '0'
    - debug: {msg: "{{ [inventory_hostname] + group_names }}"}
    - ping:
      vars: {services: [node]}
      when: services == "all"
    - {command: id, register: first_check}
    - command: w
      register: second_check
      changed_when: second_check.rc == 1
      failed_when: second_check.rc > 1
