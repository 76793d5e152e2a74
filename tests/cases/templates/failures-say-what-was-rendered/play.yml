- hosts: localhost
  gather_facts: false
  ignore_errors: true
  vars:
    broken: "{{ 1 / 0 }}"
    ports: [22]
    all_ports: "{{ ports + misspelt }}"
  tasks:
    - {debug: {msg: "{{ 'a'.index('z') }}"}, register: method}
    - {debug: {msg: "{{ 'x' | from_json }}"}, register: filter}
    - {debug: {msg: "{{ 1 | nonesuch }}"}, register: unknown}
    - {debug: {msg: "{{ misspelt }}"}, register: undefined}
    - {debug: {msg: "{{ all_ports | default([]) }}"}, register: added}
    - {debug: {}, when: 1 / 0, register: condition}
    - {debug: {}, when: broken, register: variable}

    - ignore_errors: false
      assert:
        that:
          - "method.msg is search(\"'msg': Error rendering template: substring not found\")"
          - "filter.msg is search(\"'msg': The filter plugin\")"
          - "unknown.msg is search(\"'msg': Syntax error in template: No filter named\")"
          - "undefined.msg is search(\"'msg': 'misspelt' is undefined\")"
          - added is failed
          - "condition.msg is search('failed: Error rendering expression: division by zero')"
          - "variable.msg is search('failed: Error rendering template: division by zero')"
