# An alias sees an `append`, and a macro returns its list whole; the variable itself is untouched afterwards.
- hosts: localhost
  gather_facts: false
  vars:
    site: {ports: [80]}
  tasks:
    - set_fact:
        grown: >-
          {%- macro doubled(items) -%}{{ items * 2 }}{%- endmacro -%}
          {%- set ports = site.ports -%}
          {%- set _ = ports.append(443) -%}
          {{ doubled(site.ports) }}
    - assert:
        that:
          - grown == [80, 443, 80, 443]
          - site.ports == [80]
