# A test host may set only the values of its own network.
reset: sysctl -qw net.ipv4.ip_forward=0 net.ipv4.ip_local_port_range='32768 60999'
states:
  absent: ""
  set: printf '# mine\nnet.ipv4.ip_forward = 1\n\n net.ipv4.ip_local_port_range=32768   60999\n' >f
  set twice: printf 'net.ipv4.ip_forward=1\n; net.ipv4.ip_forward=0\nnet.ipv4.ip_forward=0\nstray' >f
  unknown setting: printf 'net.nothing=1\nnet.ipv4.ip_forward=0\n' >f; chmod 600 f
  link: printf 'net.ipv4.ip_forward=0\n' >t; ln -s t f
watch: sysctl net.ipv4.ip_forward net.ipv4.ip_local_port_range
bases: [[name, value, sysctl_file]]
values:
  name: [net.ipv4.ip_forward, net.ipv4.ip_forward, net.ipv4.ip_forward, net/ipv4/ip_forward, net.ipv4.ip_local_port_range, net.nothing]
  value: ["1", 0, true, "off", " 1 ", 32768 60999]
  sysctl_file: [/w/f]
