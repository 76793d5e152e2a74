setup: |
  printf 'a=1\n# b=2\nb=3\n[end]\nb=4' > conf; cp conf blocks; cp conf words; chown deploy conf; chmod 640 conf
  printf 'one\r\ntwo\r\n' > dos; printf 'caf\351\n' > latin; echo linked > target; ln -s target link
steps:
  - {name: append after a last line without newline, lineinfile: {path: /w/conf, line: c=5, backup: true}}
  - {name: replace the last match, lineinfile: {path: /w/conf, regexp: ^b=, line: b=9}}
  - {name: replace the first match, lineinfile: {path: /w/conf, regexp: b=, line: b=0, firstmatch: true}}
  - {name: plain text, lineinfile: {path: /w/conf, search_string: "[end]", line: "[end] "}}
  - {name: groups, lineinfile: {path: /w/conf, regexp: '^(a)=(?P<n>\d)$', line: '\1=\g<n>0', backrefs: true}}
  - {name: after, lineinfile: {path: /w/conf, insertafter: ^b=, line: after}}
  - {name: before the first, lineinfile: {path: /w/conf, insertbefore: ^b=, line: before, firstmatch: true}}
  - {name: at the start with a mode, lineinfile: {path: /w/conf, insertbefore: BOF, line: top, mode: "0600"}}
  - {name: no anchor, lineinfile: {path: /w/conf, insertbefore: nowhere, line: bottom}}
  - {name: remove matches, lineinfile: {path: /w/conf, regexp: ^b, state: absent}}
  - {name: create, lineinfile: {path: /w/new/file, line: first, create: true, owner: deploy}}
  - {name: missing, lineinfile: {path: /w/missing, line: first}}
  - {name: missing and absent, lineinfile: {path: /w/missing, line: first, state: absent}}
  - {name: a line in CRLF, lineinfile: {path: /w/dos, regexp: two$, line: two}, ignore: [diff]}
  - {name: another encoding, lineinfile: {path: /w/latin, regexp: ^café$, line: thé, encoding: latin-1}}
  - {name: through a link, lineinfile: {path: /w/link, line: more}}
  - {name: not valid, lineinfile: {path: /w/conf, line: bad, validate: "false %s"}}
  - {name: a block, blockinfile: {path: /w/blocks, block: "x\ny", backup: true}}
  - {name: another text, blockinfile: {path: /w/blocks, block: "z\n", prepend_newline: true}}
  - name: a block between lines
    blockinfile: {path: /w/blocks, block: in, marker: "<{mark}>", marker_begin: a, insertafter: ^a, append_newline: true}
  - {name: an anchor over lines, blockinfile: {path: /w/blocks, block: m, marker: "{mark}", insertbefore: '(?m)b=3\n\[end'}}
  - {name: remove a block, blockinfile: {path: /w/blocks, state: absent}}
  - {name: a new file for a block, blockinfile: {path: /w/made/file, block: x, create: true, mode: "0600"}}
  - {name: replace, replace: {path: /w/words, regexp: '^(\w)=(\d)$', replace: '\2:\1', backup: true}}
  - {name: replace in a section, replace: {path: /w/words, regexp: b, replace: B, after: "#", before: end, owner: deploy}}
  - {name: no section, replace: {path: /w/words, regexp: b, after: nowhere}}
  - {name: a bad replacement, replace: {path: /w/words, regexp: b, replace: '\9'}}
  - {name: a directory, replace: {path: /w, regexp: b}}
