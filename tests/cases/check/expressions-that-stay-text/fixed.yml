- hosts: all
  vars:
    app_name: shop
    app_macs: [a, b]
    app_settings: {port: 80}
    app_root: "{{ app_home | default('/srv/' ~ app_name) }}"
    app_line: "MACs {{ app_macs | join(',') }} {{ '{{ app_name }}' }}"
    app_port: "{{ app_settings.port }}"
    is_shop: "{{ app_name == 'shop' }}"
  tasks:
    - tempfile:
      register: _app_work_result
    - set_fact:
        app_work_file: "{{ _app_work_result.path }}"
