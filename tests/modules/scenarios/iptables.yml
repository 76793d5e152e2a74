fresh_host: true
setup: |
  install /opt/fixtures/iptables.sh /usr/local/sbin/iptables
  install /opt/fixtures/iptables.sh /usr/local/sbin/ip6tables
  echo 'iptables filter INPUT policy ACCEPT' >rules
watch: cat /w/rules
steps:
  - name: many matches
    iptables:
      {chain: INPUT, protocol: tcp, source: "!10.0.0.0/8", destination_ports: [80, "81:90"], syn: negate, ctstate: NEW, limit: 5/s,
       src_range: 1.1.1.1-1.1.1.9, match_set: bad, match_set_flags: src, uid_owner: 0, comment: a b, reject_with: tcp-reset, ip_version: both}
  - {name: flags, iptables: {chain: OUT, table: nat, match: state, ctstate: [NEW, RELATED], tcp_flags: {flags: ALL, flags_set: "SYN,ACK"}, jump: DNAT, to_destination: 10.0.0.1}}
  - {name: a log, iptables: {chain: INPUT, action: insert, jump: LOG, log_prefix: "in: ", log_level: info}}
  - {name: its removal, iptables: {chain: INPUT, state: absent, jump: LOG, log_prefix: "in: ", log_level: info}}
  - {name: a policy, iptables: {chain: INPUT, policy: DROP}}
  - {name: a chain, iptables: {chain: MINE, chain_management: true}}
  - {name: an empty source opens nothing, iptables: {chain: INPUT, source: "", jump: ACCEPT}, vary: [msg]}
  - {name: nor does an empty port, iptables: {chain: INPUT, protocol: tcp, destination_port: "", jump: ACCEPT}, vary: [msg]}
  - {name: empty text that is ignored, iptables: {chain: INPUT, action: insert, rule_num: "", src_range: "", match_set: "", jump: DROP}}
