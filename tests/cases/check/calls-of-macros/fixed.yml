- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
        msg:
          - "{% macro m(a) %}{{ a }}{% endmacro %}{{ m(1) }}"
          - "{% macro m(a) %}{{ a }}{% endmacro %}{{ m(a=1) }}"
          - "{% macro m() %}{{ varargs }}{{ kwargs }}{% endmacro %}{{ m(1, b=2) }}"
