fresh_host: true
setup: |
  # Only ansible-core needs this, so it may be missing when a recording is replayed.
  apt-get -qq update && apt-get -qq install python3-debian >/dev/null 2>&1 || true
  mkdir yum
  printf '[other]\nname=Other\nbaseurl=http://a\n  http://b\n' >yum/site.repo
  echo 'demo demo/old string kept' | debconf-set-selections
watch: |
  grep -r '' /etc/apt/sources.list.d
  stat -c '%n %a' /etc/apt/sources.list.d/*
  grep -A2 'Name: demo/' /var/cache/debconf/config.dat
steps:
  - {name: a line, apt_repository: {repo: "deb [arch=amd64] https://me:pw@example.org/a-b stable main", update_cache: false, mode: "0600"}}
  - {name: a broken line, apt_repository: {repo: "deb https://example.org stable", update_cache: false}}
  - {name: its removal, apt_repository: {repo: "deb [arch=amd64] https://me:pw@example.org/a-b stable main", state: absent, update_cache: false}}
  - name: a paragraph
    deb822_repository:
      {name: My Repo, uris: "https://example.org", suites: [a, b], components: main, by_hash: false, signed_by: "-----BEGIN\n\nabc\n-----END\n"}
  - {name: no paragraph, deb822_repository: {name: My Repo, state: absent}}
  - name: a yum repository
    yum_repository: {name: mine, file: site, reposdir: /w/yum, description: Mine, baseurl: [http://c, http://d], gpgcheck: false, exclude: "a,b", mode: "0600"}
  - {name: no yum repository, yum_repository: {name: mine, file: site, reposdir: /w/yum, state: absent}}
  - {name: an answer, debconf: {name: demo, question: demo/on, vtype: boolean, value: true}}
  - {name: several answers, debconf: {name: demo, question: demo/old, vtype: multiselect, value: [b, a]}, vary: [check]}
  - {name: a first answer keeps its order, debconf: {name: demo, question: demo/new, vtype: multiselect, value: [b, a]}, vary: [check]}
  - name: a line that was commented out
    before: echo '# deb https://example.org old main' > /etc/apt/sources.list.d/old.list
    apt_repository: {repo: "deb https://example.org old main", update_cache: false, mode: "0600"}
    ignore: [diff]
  - name: a yum file that is a link
    before: mv yum/site.repo real.repo; ln -s ../real.repo yum/site.repo
    yum_repository: {name: linked, file: site, reposdir: /w/yum, description: Linked, baseurl: "http://e"}
