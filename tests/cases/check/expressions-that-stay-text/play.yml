- hosts: all
  vars:
    app_name: shop
    app_macs: [a, b]
    app_settings: {port: 80}
    app_root: "{{ app_home | default('/srv/{{ app_name }}') }}"  # mistake
    app_line: "MACs {{ app_macs }} | join(',')"  # mistake
    app_port: "{% if app_settings.port is defined %}app_settings.port{% endif %}"  # mistake
    is_shop: app_name == 'shop'  # mistake
  tasks:
    - tempfile:
      register: _app_work_result
    - set_fact:
        app_work_file: _app_work_result  # mistake
