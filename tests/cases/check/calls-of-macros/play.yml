- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
        msg:
          - "{% macro m(a) %}{{ a }}{% endmacro %}{{ m(1, 2) }}"  # mistake
          - "{% macro m(a) %}{{ a }}{% endmacro %}{{ m(b=1) }}"  # mistake
          - "{% macro m() %}{{ varargs }}{{ kwargs }}{% endmacro %}{{ m(1, b=2) }}"
