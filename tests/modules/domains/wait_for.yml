states: {absent: "", file: echo 'ready on 80' >f}
bases: [[timeout, path], [timeout, port], [timeout, port, search_regex], [timeout, path, search_regex]]
only_in_bases: [path, port]
values:
  timeout: [1]
  path: [/w/f]
  port: [22, 23]
  host: [127.0.0.1, localhost]
  search_regex: ["on (?P<port>\\d+)", SSH, nowhere]
  state: [started, stopped, present, absent]
  delay: [0]
  sleep: [1]
  connect_timeout: [1]
  msg: [too slow]
left_out: {active_connection_states: for draining, exclude_hosts: for draining}
