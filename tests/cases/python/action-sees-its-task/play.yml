- hosts: localhost
  gather_facts: false
  tags: [outer]
  ignore_unreachable: "yes"
  vars:
    seconds: "90"
  tasks:
    - keywords:
        names: [tags, ignore_errors, ignore_unreachable, timeout, retries, vars, when, notify]
      tags: [own]
      ignore_errors: true
      timeout: "{{ seconds }}"
      retries: 2
      vars: {colour: blue}
      when: colour == "blue"
      notify: Nothing
      register: probe
    - assert:
        that:
          - probe.seen.tags | sort == ["outer", "own"]
          - probe.seen.ignore_errors is true and probe.seen.ignore_unreachable is true
          - probe.seen.timeout == 90 and probe.seen.retries == 2
          - 'probe.seen.vars == {"colour": "blue"}'
          - probe.seen.when | length == 1
          - probe.seen.notify == ["Nothing"]

    - name: A module's `results` that is no list has a second name
      count:
      register: counted
    - assert:
        that: counted.results == 3 and counted.ansible_module_results == 3
