setup: |
  mkdir /srv/git; cd /srv/git
  echo 'export GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z' >commit
  echo 'cd "$1"; echo "$2" >>log; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm "$2"' >>commit
  git init -qb main app; sh commit app one; git -C app tag v1; git -C app branch stable; sh commit app two
states:
  absent: ""
  cloned: git clone -q /srv/git/app f
  behind: git clone -q /srv/git/app f; git -C f reset -q --hard HEAD~
  at a tag: git clone -q /srv/git/app f; git -C f checkout -q v1
  edited: git clone -q /srv/git/app f; echo mine >>f/log
  not a clone: mkdir f; touch f/mine
watch: git -C /w/f log --format='%s %D' 2>/dev/null; git -C /w/f remote -v 2>/dev/null
bases: [[repo, dest], [repo, dest, version], [repo, dest, version]]
values:
  repo: [/srv/git/app, /srv/git/app, file:///srv/git/app, /srv/git/missing]
  dest: [/w/f]
  version: [HEAD, main, stable, v1, missing]
  bare: [false]
  depth: [1]
  executable: [/usr/bin/git]
  reference: [/srv/git/app]
  refspec: ["+refs/heads/*:refs/remotes/all/*"]
  remote: [origin, upstream]
  umask: ["077"]
  ssh_opts: [-4]
  archive: [/w/out.tar]
  archive_prefix: [app/]
left_out: {gpg_allowlist: needs signed commits, key_file: needs a server, separate_git_dir: its files hold times}
