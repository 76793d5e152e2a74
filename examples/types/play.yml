- name: A value keeps its type
  hosts: localhost
  vars:
    limits: {workers_per_core: 4}
  tasks:
    - name: Ask a command, which can only answer with text
      command: echo 8080
      changed_when: false
      register: answer

    - name: Set each type once
      set_fact:
        first_port: !!int "{{ answer.stdout }}"
        workers: "{{ ansible_facts.processor_vcpus * limits.workers_per_core }}"

    - name: Use them as numbers
      debug:
        msg: "{{ lookup('template', 'summary.j2') | trim }}"
