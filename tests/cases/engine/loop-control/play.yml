- hosts: localhost
  gather_facts: false
  tasks:
    - set_fact:
        seen: "{{ seen | default([]) + [[at, word, ansible_loop.last, ansible_loop.nextitem | default(none)]] }}"
      loop: [x, y, z]
      loop_control: {loop_var: word, index_var: at, extended: true, break_when: "word == 'y'"}
      register: words
    - debug:
      loop: []
      register: empty
    - debug:
      loop: "{{ missing }}"
      when: missing is defined
      register: guarded
    - fail:
      loop: [1, 2]
      when: item == 1
      ignore_errors: true
      register: partly
    - assert:
        that:
          - seen == [[0, 'x', false, 'y'], [1, 'y', false, 'z']]
          - words.results | map(attribute='word') == ['x', 'y'] and words.results[1].break_when_result
          - empty is skipped and empty.results == []
          - guarded is skipped and guarded.results is undefined
          - partly is failed and partly.msg == 'One or more items failed' and partly.results[1] is skipped
