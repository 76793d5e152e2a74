# The differences that generated tasks meet, under their headings in docs/differences.md. intended.py explains `signs`.
What can leave a host different:
  - case: CRLF in a file that `lineinfile`, `blockinfile` or `replace` edits
    ansible: Every line's ending becomes LF
    churten: "[Kept](files.md#editing-a-file)"
    signs:
      - {modules: [lineinfile, blockinfile, replace], state: CRLF, paths: 'diff(\.0)?\.(before|after)$|host_state'}
  - case: "`lineinfile` with `insertafter` on a last line that has no newline"
    ansible: Joins the two lines
    churten: Starts a new line
    signs:
      - {modules: [lineinfile], state: no last newline, args: {insertafter: last}, paths: 'diff\.0|host_state|^second'}
  - case: "`systemd_service` with `masked: true` and `enabled: false`"
    ansible: Masks it and keeps its links, so it starts at boot once unmasked
    churten: Removes the links too
    signs:
      - {modules: [systemd_service], state: enabled, args: {masked: "True", enabled: "False"}, paths: first.host_state}

Files, programs and downloads:
  - case: "`copy` or `template` that would change a file, in check mode"
    ansible: The result has no `dest`
    churten: It has `dest`, and the attributes of what is there
    signs:
      - modules: [copy, template, assemble]
        paths: ^check\.(dest|[gu]id|group|mode|owner|size|state)$
        when: {check.dest: /w/}
  - case: "`copy` or `template` to a link to a directory"
    ansible: Overlooks the file in it, so the diff shows new content on every run
    churten: Compares with that file
    signs:
      - modules: [copy, template]
        state: link to a directory
        args: {dest: ^/w/f$}
        paths: \.diff|^second\.(md5sum|path)$
  - case: "`file` in check mode, when a new owner would clear a setuid bit"
    ansible: The diff's modes overlook that
    churten: They are those of a real run
    signs:
      - {modules: [file, copy, template], state: setuid, args: {owner: ""}, paths: ^check\.diff.*\.mode$}
      - {modules: [file, copy, template], state: setuid, args: {group: ""}, paths: ^check\.diff.*\.mode$}
  - case: "`mode` on a link that is not followed"
    ansible: The diff shows a change, and check mode reports one
    churten: No change, since none is made
    signs:
      - {modules: [file, lineinfile, blockinfile, replace], state: link, args: {mode: ""}, paths: diff.*\.mode$}
  - case: An invalid pattern in `find`
    ansible: Skips each path with a warning
    churten: An error
    signs:
      - {modules: [find], args: {use_regex: "True", excludes: '^\*'}, paths: ""}
      - {modules: [find], args: {use_regex: "True", patterns: '^(\*|\[.\?)'}, paths: ""}
