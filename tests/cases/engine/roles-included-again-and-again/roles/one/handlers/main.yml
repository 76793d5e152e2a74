- name: named
  set_fact: {trail: "{{ trail + ['named ' ~ use] }}"}
- name: listening
  listen: topic
  set_fact: {trail: "{{ trail + ['listening ' ~ use] }}"}
- listen: topic
  set_fact: {trail: "{{ trail + ['nameless ' ~ use] }}"}
