# An edit of a file with CRLF, mixed endings or a byte order mark changes only what it is for, and only once.
- hosts: localhost
  gather_facts: false
  vars:
    crlf: "a=1\r\nb=2\r\n"
    lines:
      - {old: "{{ crlf }}", args: {line: c=3}, new: "a=1\r\nb=2\r\nc=3\r\n"}
      - {old: "{{ crlf }}", args: {line: c=3, insertafter: "^a=1$"}, new: "a=1\r\nc=3\r\nb=2\r\n"}
      - {old: "{{ crlf }}", args: {regexp: "^a=", line: "a=5\r"}, new: "a=5\r\nb=2\r\n"}
      - {old: "{{ crlf }}", args: {line: a=1, state: absent}, new: "b=2\r\n"}
      - {old: "a=1\r\nb=2", args: {line: c=3}, new: "a=1\r\nb=2\r\nc=3\r\n"}
      - {old: "a=1\nb=2\r\nc=3\n", args: {regexp: '^(b)=\d$', line: '\1=5', backrefs: true}, new: "a=1\nb=5\r\nc=3\n"}
      - {old: "\ufeffa=1\n", args: {regexp: "^a=", line: a=5}, new: "\ufeffa=5\n"}
      - {old: "\ufeffa=1\n", args: {line: top, insertbefore: BOF}, new: "\ufefftop\na=1\n"}
    replacements:
      - {old: "{{ crlf }}", args: {regexp: "2$", replace: '5\nc=3'}, new: "a=1\r\nb=5\r\nc=3\r\n"}
      - {old: "x\ry\r\nz\nend", args: {regexp: '(?s)\A(.*)end', replace: '\1fin'}, new: "x\ry\r\nz\nfin"}
      - {old: "a\nb\n", args: {regexp: '\n', replace: '\r\n'}, new: "a\r\nb\r\n"}
      - {old: "a\nb\n", args: {regexp: '(.)$', replace: '\1\r'}, new: "a\r\nb\r\n"}
      - {old: "\ufeffa=1\n", args: {regexp: "^a=1", replace: a=5}, new: "\ufeffa=5\n"}
      - {old: "\ufeffa=1\n", args: {regexp: "^\ufeff"}, new: "a=1\n"}
    blocks:
      - {old: "{{ crlf }}", args: {block: "x\ny", marker: "#{mark}"}, new: "a=1\r\nb=2\r\n#BEGIN\r\nx\r\ny\r\n#END\r\n"}
      - {old: "#BEGIN\r\nx\r\n#END\r\nz\r\n", args: {state: absent, marker: "#{mark}"}, new: "z\r\n"}
      - {old: "a\n", args: {block: x, marker: "#\n#{mark}"}, new: "a\n#\n#BEGIN\nx\n#\n#END\n"}
      - {old: "a\n", args: {block: x, marker: "#"}, new: "a\n#\nx\n#\n"}
    path: "{{ playbook_dir }}/{{ item.old | hash }}{{ item.args | hash }}"
  tasks:
    - copy: {dest: "{{ path }}", content: "{{ item.old }}"}
      loop: "{{ lines + replacements + blocks }}"
    - block:
        - {lineinfile: "{{ item.args | combine({'path': path}) }}", loop: "{{ lines * 2 }}", register: first}
        - {replace: "{{ item.args | combine({'path': path}) }}", loop: "{{ replacements * 2 }}", register: second}
        - {blockinfile: "{{ item.args | combine({'path': path}) }}", loop: "{{ blocks * 2 }}", register: third}
    - slurp: {src: "{{ path }}"}
      loop: "{{ lines + replacements + blocks }}"
      register: read
      failed_when: read.content | b64decode != item.new
    - assert:
        that: >-
          (first.results + second.results + third.results) | select('changed') | length
          == (lines + replacements + blocks) | length
