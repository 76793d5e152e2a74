setup: apt-get -qq update && apt-get -qq install python3-debian >/dev/null 2>&1
reset: rm -f /etc/apt/sources.list.d/*
states: {absent: "", present: "echo 'Types: deb' >/etc/apt/sources.list.d/demo.sources"}
watch: grep -r '' /etc/apt/sources.list.d; stat -c '%n %a' /etc/apt/sources.list.d/*
bases: [[name, uris, suites], [name, uris, suites, components], [name, state]]
values:
  name: [demo, demo, My Demo_1.x]
  uris: [http://apt.example.test/a, [file:/a, file:/b]]
  suites: [stable, [a, b]]
  components: [main, [main, contrib]]
  architectures: [[amd64, arm64]]
  date_max_future: [10]
  exclude: [[a]]
  include: [[b, c]]
  inrelease_path: [x/InRelease]
  languages: [[en]]
  mode: ["0600"]
  signed_by: [/etc/hostname, "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nabc\n-----END PGP PUBLIC KEY BLOCK-----\n"]
  targets: [[Packages]]
