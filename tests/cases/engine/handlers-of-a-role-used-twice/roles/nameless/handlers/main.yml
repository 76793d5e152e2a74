- set_fact: {calls: "{{ calls + ['nameless ' ~ use] }}"}
  listen: settings changed
