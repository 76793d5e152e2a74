# A task's plugins share one process, through all its items and attempts. No other task or host sees what they do to it.
- hosts: all
  gather_facts: false
  tasks:
    - set_fact:
        counts: "{{ counts | default([]) + [item | counted] }}"
      loop: [a, b, c]
    - tally:
      register: tallied
      until: tallied.calls == 3
      delay: 0
    - assert:
        that:
          - counts == [1, 2, 3]
          - tallied.attempts == 3
          - "'a' | counted == 1"
          - 0 is first_call
    - assert:
        that: 0 is first_call

    - name: What a lookup exports is there for the rest of its task
      assert:
        that:
          - lookup('export', inventory_hostname) == 'unset'
          - lookup('env', 'EXPORTED') == inventory_hostname
          - lookup('pipe', 'echo $EXPORTED') == inventory_hostname
          - lookup('pipe', 'echo $AT_IMPORT') == 'yes'
    - shell: echo {{ lookup('export', 'again') }} $EXPORTED
      register: same_task
    - shell: echo "$EXPORTED$AT_IMPORT"
      register: next_task
    - set_fact:
        session: "{{ lookup('export', 'x', session=true) }}"
    - tally: {export: from-action}
      register: by_action
    - assert:
        that:
          - same_task.stdout == 'unset again'
          - next_task.stdout == ''
          - by_action.seen == 'from-action'
          - hostvars.one.session != hostvars.two.session
