# Lookups and filters are read again, with what they import. An action and a Python module stay as they first were.
- hosts: localhost
  gather_facts: false
  tasks:
    - assert:
        that: [lookup('word') == 'old', "0 | word == 'old'", "0 | acme.tools.word == 'old'"]
    - word_action:
      register: before
    - replace: {path: "{{ playbook_dir }}/{{ item }}", regexp: '"old"', replace: '"newer"'}
      loop:
        - lookup_plugins/word.py
        - filter_plugins/word.py
        - action_plugins/word_action.py
        - library/word_module.py
        - collections/ansible_collections/acme/tools/plugins/module_utils/words.py
    - word_action:
      register: after
    - assert:
        that: [lookup('word') == 'newer', "0 | word == 'newer'", "0 | acme.tools.word == 'newer'"]
    - assert:
        that: before.words == after.words == ['old', 'old']
