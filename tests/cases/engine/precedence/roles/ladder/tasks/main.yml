- include_vars: included.yml
- set_fact: {over_included: set_fact, over_set_fact: set_fact}
- assert:
    that:
      - "[defaults, over_defaults, over_parent, over_child] == ['defaults', 'parent', 'child', 'host_file']"
      - "[over_host_line, over_host_file, over_play] == ['host_file', 'play', 'vars_file']"
      - "[over_vars_file, over_role, over_task] == ['role', 'task', 'included']"
      - "[over_included, over_set_fact, over_param] == ['set_fact', 'param', 'extra']"
      - hostvars.localhost.over_host_file == 'host_file' and hostvars.localhost.defaults is undefined
  vars: {over_role: task, over_task: task}
