# sealed.jsonl is of this play, and sealed.key is a key made for it alone. Host b failed at the gate.
- hosts: all
  gather_facts: false
  tasks:
    - shell: echo hidden >> {{ inventory_hostname }}.log; echo plum-orchard
      register: hidden
      no_log: true
      notify: finish
    - set_fact: {token: "{{ 'pear-tree' | register_secret }}"}
    - {shell: echo once >> once.log, run_once: true}
    - shell: echo {{ item }} >> {{ inventory_hostname }}.log
      loop: [one, two]
    - block:
        - shell: echo drain >> {{ inventory_hostname }}.log
        - {command: test -e mended, when: inventory_hostname == 'b'}
      always:
        - shell: echo put back >> {{ inventory_hostname }}.log
    - shell: echo {{ hidden.stdout | length }} >> {{ inventory_hostname }}.log
    - debug: {var: token}
  handlers:
    - name: finish
      shell: echo handler >> {{ inventory_hostname }}.log
