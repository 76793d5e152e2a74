- debug:
    msg: "{{ web_protocol }}"
