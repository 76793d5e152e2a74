- hosts: all
  gather_facts: false
  tasks:
    - name: Answer one prompt in turn, and another that reads the terminal itself
      expect:
        command: sh -c 'for n in 1 2; do printf "Name? "; read name; echo "<$name>"; done; printf "Pin? "; read pin </dev/tty; echo "<$pin>"'
        responses:
          (?i)name\?: [one, two]
          Pin: 7
      register: answered
    - assert:
        that: answered.stdout_lines == ['Name? <one>', 'Name? <two>', 'Pin? <7>']

    - expect: {command: sh -c 'echo Again; read a; echo Again; read b', responses: {Again: [once]}}
      register: exhausted
      ignore_errors: true
    - assert:
        that: exhausted.msg.startswith("No remaining responses for 'Again'")

    - expect: {command: sh -c 'echo Unforeseen; read a', responses: {Other: a}, timeout: 1}
      register: stuck
      ignore_errors: true
    - assert:
        that: [stuck.msg == 'command exceeded timeout', stuck.rc is none, stuck.stdout == 'Unforeseen']

    - expect: {command: "false", responses: {}, creates: play.yml, chdir: "{{ playbook_dir }}"}
