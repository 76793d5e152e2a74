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
      - {modules: [systemd_service, service], state: enabled, args: {masked: "True", enabled: "False"}, paths: first.host_state}
  - case: "`sysvinit` with `runlevels` and no `enabled`"
    ansible: Disables the service
    churten: Leaves it
    signs:
      - {modules: [sysvinit], args: {runlevels: ""}, without: [enabled], paths: status\.enabled|changed$|host_state}
  - case: "`unarchive` of a zip with `-j` among `extra_opts`"
    ansible: Looks for the files at their paths in the archive, and sets `owner` and `mode` on what it finds there
    churten: Looks where they are unpacked
    signs:
      - {modules: [unarchive], args: {src: zip, extra_opts: -j}, paths: diff|host_state|^second}
      - {modules: [unarchive], args: {src: zip, extra_opts: -j}, ansible: {first.failed: "true"}, paths: ^first}
  - case: "`systemd_service` that disables a unit by its alias and starts it"
    ansible: Fails to start it, since the alias is gone by then
    churten: Starts it
    signs:
      - {modules: [systemd_service, service], args: {name: other, enabled: "False", state: ""}, ansible: {first.failed: "true"}, paths: ^first}
  - case: "`copy` or `template` with `force: false` to a link to a directory"
    ansible: Takes the link for the file, and never copies it
    churten: Copies the file into the directory if it is missing there
    signs:
      - {modules: [copy, template], state: link to a directory, args: {dest: ^/w/f$, force: "False"}, ansible: {first.changed: "false"}, paths: ""}
  - case: "`copy` or `template` over a link, when `validate` refuses the file"
    ansible: Leaves an empty file in place of the link
    churten: Leaves the link
    signs:
      - {modules: [copy, template], state: link, args: {validate: ""}, ansible: {first.failed: "true"}, paths: ^first.host_state, gives: '^\[\]$'}
      - {modules: [copy], args: {src: tree, validate: ""}, ansible: {first.failed: "true", first.host_state: lrwx}, paths: ^first.host_state, gives: '^\[\]$'}
  - case: "`apt` with `NAME>=VERSION` and `state: absent`"
    ansible: Fails if such a version is installed
    churten: Removes it
    signs:
      - {modules: [apt], args: {package: ">=", state: absent}, ansible: {first.failed: "true"}, paths: ""}
  - case: "`copy` of `content` to a link to a directory"
    ansible: Writes a new file with a random name there, on every run
    churten: Fails, as for a directory
    signs:
      - {modules: [copy], state: link to a directory, args: {dest: ^/w/f$, content: ""}, churten: {first.failed: "true"}, paths: ""}
  - case: "`dnf` with `download_dir` and `state: absent`"
    ansible: Makes the directory
    churten: Does not
    signs:
      - {modules: [dnf, dnf5, yum], args: {download_dir: "", state: absent|removed}, paths: first.host_state}

Files, programs and downloads:
  - case: "`copy` or `template` that would change a file, in check mode"
    ansible: The result has no `dest`
    churten: It has `dest`, and the attributes of what is there
    signs:
      - modules: [copy, template, assemble]
        paths: ^check\.(dest|[gu]id|group|mode|owner|size|state)$
        churten: {check.dest: /w/}
  - case: "`copy` or `template` to a link to a directory"
    ansible: Overlooks the file in it, so the diff shows new content on every run
    churten: Compares with that file
    signs:
      - modules: [copy, template]
        state: link to a directory
        args: {dest: ^/w/f$}
        paths: \.diff|^second\.(md5sum|path)$
      - {modules: [assemble], state: link to a directory, args: {dest: ^/w/f$}, paths: \.(diff|md5sum|checksum|path)}
  - case: "`copy` or `template` to a file that has the content already, and a second hard link"
    ansible: Its `diff` has the state go from `hard` to `file`, though the link stays
    churten: Its `diff` has no state
    signs:
      - {modules: [copy, template], state: hard link, paths: 'diff\.(before|after)\.state$', gives: ^$}
  - case: "`copy` of a directory to a link, in check mode, with a numeric `owner` or `group` that has no name"
    ansible: Warns that it is not known
    churten: Does not
    signs:
      - {modules: [copy], state: link, args: {src: tree, owner: "4321"}, paths: ^check.warnings$, gives: ^$}
      - {modules: [copy], state: link, args: {src: tree, group: "4321"}, paths: ^check.warnings$, gives: ^$}
  - case: "`unarchive` of a zip with a numeric `owner` or `group` that has no name"
    ansible: Compares with those of the user who runs it, so it changes on every run
    churten: Compares with that number
    signs:
      - {modules: [unarchive], args: {src: zip, owner: "4321"}, paths: diff\.prepared$|^second\.(changed|extract_results)$}
      - {modules: [unarchive], args: {src: zip, group: "4321"}, paths: diff\.prepared$|^second\.(changed|extract_results)$}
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
      - {modules: [file, lineinfile, blockinfile, replace], state: link, args: {mode: ""}, paths: ^check\.(changed|msg)}
  - case: "`backup` with a `validate` that fails, or in check mode"
    ansible: May leave or name a backup
    churten: Makes none
    signs:
      - {modules: [assemble], args: {backup: "True"}, paths: ^check\.(backup_file|host_state)}
      - modules: [assemble, copy, template, lineinfile, blockinfile, replace]
        args: {backup: "True", validate: ""}
        ansible: {first.host_state: BACKUP}
        paths: host_state
  - case: "`git` with a new `repo` that cannot be read"
    ansible: Sets the remote's URL, then fails
    churten: Fails, and leaves the URL
    signs:
      - {modules: [git], args: {repo: missing}, ansible: {first.failed: "true"}, paths: ^first.host_state, gives: '^\[\]$'}
  - case: "`git` with an `archive` that cannot be made"
    ansible: Fails, and leaves an empty file
    churten: Fails, and leaves none
    signs:
      - {modules: [git], args: {archive: ""}, ansible: {first.failed: "true", first.host_state: out\.}, paths: ^first.host_state, gives: '^\[\]$'}
  - case: "`git` with `verify_commit`, for a new clone whose `version` has no good signature"
    ansible: Fails with the default branch checked out, and on the next run with that version
    churten: Fails with that version checked out
    signs:
      - {modules: [git], state: absent|empty, args: {verify_commit: "True", version: ""}, ansible: {first.failed: "true"}, churten: {first.failed: "true"}, paths: host_state}
  - case: "`git` with `--check --diff`"
    ansible: Fetches, and sets the remote's URL
    churten: Changes nothing, so it shows only commits that it already has
    signs:
      - {modules: [git], ansible: {check.host_state: origin}, paths: ^(check|first)\.(host_state|remote_url_changed)}
      - {modules: [git], args: {remote: upstream}, ansible: {check.failed: "true"}, paths: ^check}
      - {modules: [git], args: {repo: missing}, ansible: {check.failed: "true"}, paths: ^check}
  - case: "`git` in check mode, for a clone that is to get a `repo` which cannot be read"
    ansible: May report a change
    churten: Fails, as a real run does
    signs:
      - {modules: [git], args: {repo: missing}, churten: {check.failed: "true"}, paths: ^check}
  - case: "`git` with `depth` and a tag as `version`, run a second time"
    ansible: May end in a Python error
    churten: No change
    signs:
      - {modules: [git], args: {depth: "", version: ^v}, ansible: {second.failed: "true"}, churten: {second.changed: "false"}, paths: ^second}
  - case: "`copy` of a remote directory to a path below a file, in check mode"
    ansible: "`msg` says that the directory would be made"
    churten: No `msg`. A real run fails in both
    signs:
      - {modules: [copy], args: {remote_src: "True", dest: /$}, churten: {first.failed: "true"}, paths: ^check\.(msg|checksum|md5sum)$}
  - case: "The diff of `known_hosts` with `state: absent` and no `key`"
    ansible: Keeps the lines that go
    churten: Shows the file as it will be
    signs:
      - {modules: [known_hosts], args: {state: absent}, without: [key], paths: diff\.after$}
  - case: "`fetch` with `fail_on_missing: false`, for a missing file"
    ansible: "`msg` says so"
    churten: In its own words
    signs:
      - {modules: [fetch], args: {fail_on_missing: "False"}, paths: \.msg$}
  - case: A command that ends before it is given its `stdin`
    ansible: Fails, by chance
    churten: The command's own result
    signs:
      - {modules: [command, shell], args: {stdin: ""}, ansible: {first.failed: "true"}, paths: ^first}
      - {modules: [command, shell], args: {stdin: ""}, ansible: {second.failed: "true"}, paths: ^second}
  - case: An invalid pattern in `find`
    ansible: Skips each path with a warning
    churten: An error
    signs:
      - {modules: [find], args: {use_regex: "True", excludes: '^\*'}, churten: {first.failed: "true"}, paths: ""}
      - {modules: [find], args: {use_regex: "True", patterns: '^(\*|\[.\?)'}, churten: {first.failed: "true"}, paths: ""}

What stops a run that Ansible finishes:
  - case: "`sysvinit` with `enabled: true` and `runlevels`, for a script that has no links yet"
    ansible: Reports a change, though `update-rc.d` has failed
    churten: Fails
    signs:
      - {modules: [sysvinit], state: running|stopped, args: {enabled: "", runlevels: ""}, churten: {first.failed: "true"}, paths: ^(first|second)}

System and package modules:
  - case: "`debconf` with a list as `value`"
    ansible: In check mode `current` has the list, whatever the `vtype`. A `boolean` gets the list as text
    churten: "`current` has the text that debconf would store. Only `multiselect` takes a list"
    signs:
      - {modules: [debconf], args: {value: '^\['}, paths: ^check}
      - {modules: [debconf], args: {value: '^\[', vtype: boolean}, churten: {first.failed: "true"}, paths: ""}
  - case: "`dnf` that is to remove a package which `exclude` names"
    ansible: "`results` says that it was filtered out"
    churten: It says that nothing matches
    signs:
      - {modules: [dnf, dnf5, yum], args: {exclude: "", state: absent|removed}, paths: \.results\.}
  - case: "`service` that would both enable and start an init script, in check mode"
    ansible: Stops at the first change
    churten: "`msg` tells of the second"
    signs:
      - {modules: [service], args: {enabled: "", state: ""}, paths: ^check\.msg$}
  - case: "`debconf` with a boolean `value` for a question of another type"
    ansible: Fails, but for check mode
    churten: Takes it as text
    signs:
      - {modules: [debconf], args: {value: ^True$, vtype: string|select}, ansible: {first.failed: "true"}, paths: ""}
  - case: "`apt` with `upgrade` and nothing to upgrade, under `--diff`"
    ansible: No `diff`
    churten: "`diff` has apt's summary"
    signs:
      - {modules: [apt], args: {upgrade: ""}, paths: diff\.prepared$}
  - case: "`service` that would change `enabled` under OpenRC or with `use: service`, in check mode"
    ansible: The result has only `changed`
    churten: It has `name`, `enabled` and `state` too
    signs:
      - {modules: [service], args: {use: ^service$, enabled: ""}, paths: ^check\.(name|enabled|state)$, gives: .}
      - {modules: [service], system: alpine, args: {enabled: ""}, paths: ^check\.(name|enabled|state)$, gives: .}
  - case: "`apt` that updates the lists twice within a second"
    ansible: "`cache_updated` is false the second time"
    churten: It is true
    signs:
      - {modules: [apt], args: {update_cache: "True"}, paths: cache_updated$, gives: "true"}
  - case: "`apt_repository`"
    ansible: Rewrites every list file, and shows a diff only for files that come or go
    churten: Touches only the source's own lines, and shows every change
    signs:
      - {modules: [apt_repository], state: present|commented out, paths: \.diff}
  - case: "`getent` with `fail_key: false`, for a missing key"
    ansible: "`msg` says so"
    churten: In its own words
    signs:
      - {modules: [getent], args: {fail_key: "False"}, paths: \.msg$}
  - case: "`user` with a `password_expire_account_disable` that is already set"
    ansible: Changed
    churten: Unchanged
    signs:
      - {modules: [user], args: {password_expire_account_disable: ""}, paths: ^second\.(changed|stdout)}
  - case: "`user` on BusyBox with a parameter that it cannot honour, such as `expires`, or with `groups: []`"
    ansible: Ignores it
    churten: The same, with a warning
    signs:
      - {modules: [user], system: alpine, args: {groups: '^(\[\])?$'}, paths: warnings$, gives: .}
      - {modules: [user], system: alpine, args: {password_expire_account_disable: ""}, paths: warnings$, gives: .}
      - {modules: [user], system: alpine, args: {expires: ""}, paths: warnings$, gives: .}
  - case: "`stderr` of a `user` on BusyBox that takes several programs"
    ansible: That of the last
    churten: That of all
    signs:
      - {modules: [user], system: alpine, args: {groups: ""}, paths: ^first\.stderr, gives: "chpasswd: password for"}
  - case: "A new `user` on BusyBox with a number as `group`"
    ansible: Fails
    churten: Uses the group that has it
    signs:
      - {modules: [user], system: alpine, args: {group: '^\d+$'}, ansible: {first.failed: "true"}, paths: ^(first|second)}
  - case: "`dnf5` with `list: repos`"
    ansible: May also list `@System`, which stands for the installed packages
    churten: Lists only repositories
    signs:
      - {modules: [dnf5], args: {list: repos}, ansible: {check.results.0.repoid: "@System"}, paths: \.results\.}
  - case: "`dnf` with `update_only`, for a package that is not installed"
    ansible: "`results` says so"
    churten: In its own words
    signs:
      - {modules: [dnf, dnf5, yum], args: {update_only: "True"}, paths: \.results\., gives: "^.Skipped: "}
  - case: "`user` on BusyBox with a `home` whose parent is missing"
    ansible: Fails once the account is made
    churten: Makes both directories
    signs:
      - {modules: [user], system: alpine, args: {home: people}, ansible: {first.failed: "true"}, paths: ^(first|second)}
  - case: "`user` with a `home` that goes through a missing directory and `..`"
    ansible: Fails once the account has changed
    churten: Succeeds
    signs:
      - {modules: [user], args: {home: /\.\./}, ansible: {first.failed: "true"}, paths: ^(first|second)}
