setup: |
  rm -rf /srv/git; mkdir /srv/git; cd /srv/git
  cat > commit <<'END'
  export GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z
  cd "$1"; echo "$2" >> log; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm "$2"
  END
  git init -qb main app; sh commit app one; git -C app tag v1; git -C app branch stable; sh commit app two
  git init -qb main lib; sh commit lib one; git init -qb main top
  git -C top -c protocol.file.allow=always submodule -q add /srv/git/lib; sh commit top one; git clone -q app mirror
watch: for clone in /w/*/.git /srv/git/bare; do git --git-dir=$clone log --format="$clone %s %D" 2>/dev/null; done
steps:
  - {name: clone, git: {repo: /srv/git/app, dest: /w/a}}
  - {name: update, before: sh /srv/git/commit /srv/git/app three, git: {repo: /srv/git/app, dest: /w/a}, ignore: [diff, host_state]}
  - {name: a tag, git: {repo: /srv/git/app, dest: /w/a, version: v1}}
  - {name: a branch, git: {repo: /srv/git/app, dest: /w/a, version: stable}}
  - {name: local changes, before: echo mine >> a/log, git: {repo: /srv/git/app, dest: /w/a, version: main}}
  - {name: local changes by force, git: {repo: /srv/git/app, dest: /w/a, version: main, force: true}}
  - {name: local commits, before: sh /srv/git/commit a mine, git: {repo: /srv/git/app, dest: /w/a, version: main}, ignore: [check, msg]}
  - {name: another remote, git: {repo: /srv/git/mirror, dest: /w/a, version: main, force: true}, ignore: [check, host_state, remote_url_changed]}
  - {name: no update, git: {repo: /srv/git/app, dest: /w/a, update: false}}
  - {name: shallow, git: {repo: /srv/git/app, dest: /w/b, depth: 1, version: main, umask: "077"}}
  - {name: shallow at another branch, git: {repo: /srv/git/app, dest: /w/b, depth: 1, version: stable}, ignore: [check]}
  - {name: bare, git: {repo: /srv/git/app, dest: /srv/git/bare, bare: true}}
  - {name: only ask, git: {repo: /srv/git/app, clone: false, update: false, version: v1}}
  - {name: an archive, git: {repo: /srv/git/app, dest: /w/c, version: v1, archive: /w/c.tar, archive_prefix: c/}}
  - {name: move Git's files, git: {repo: /srv/git/app, dest: /w/c, version: v1, separate_git_dir: /srv/git/apart}, ignore: [check]}
  - name: submodules
    git: {repo: /srv/git/top, dest: /w/d}
    environment: {GIT_ALLOW_PROTOCOL: file}
  - name: track submodules
    before: sh /srv/git/commit /srv/git/lib two
    git: {repo: /srv/git/top, dest: /w/d, track_submodules: true, force: true}
    environment: {GIT_ALLOW_PROTOCOL: file}
  - {name: no signature, git: {repo: /srv/git/app, dest: /w/c, version: v1, verify_commit: true}}
  - {name: no such repository, git: {repo: /srv/git/none, dest: /w/e}, vary: [cmd, msg, stderr, stderr_lines]}
  - name: empty text is nothing
    git: {repo: /srv/git/app, dest: /w/f, refspec: "", reference: "", key_file: "", executable: "", archive: "", separate_git_dir: ""}
