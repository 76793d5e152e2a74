- hosts: localhost
  gather_facts: false
  tasks:
    - pairs:
        word: "it's $HOME"
      register: pairs
    - json_file:
        numbers: [1, 2]
      register: json_file
    - inline:
        numbers: [3]
      register: inline
    - json_file:
        numbers: [4]
      async: 30
      poll: 1
      register: detached
    - assert:
        that:
          - pairs.word == "it's $HOME"
          - json_file.given.numbers == [1, 2]
          - inline.given.numbers == [3]
          - detached.given.numbers == [4]
