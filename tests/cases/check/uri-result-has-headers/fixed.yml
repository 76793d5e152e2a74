- hosts: localhost
  gather_facts: false
  tasks:
    - uri: {url: "http://localhost/"}
      register: r
    - debug: {msg: "{{ r.status }} {{ r.json.a }} {{ r.content_type }} {{ r.x_request_id }}"}
