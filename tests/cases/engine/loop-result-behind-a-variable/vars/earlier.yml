earlier: "{{ _task.loop_result.results | map(attribute='ansible_facts.latest') | list }}"
