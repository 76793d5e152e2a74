- hosts: localhost
  gather_facts: false
  ignore_errors: true
  vars:
    ports: "{{ lookup('file', 'ports.json') | from_json }}"
    base: http://127.0.0.1:{{ ports.plain }}
  tasks:
    - name: a Proxy-Authorization header goes with CONNECT, and not through the tunnel to the server
      uri:
        url: https://localhost:{{ ports.plain }}/page
        ca_path: ca.pem
        headers: {Proxy-Authorization: Basic dXNlcjpzZWNyZXQ=}
      environment: {https_proxy: "{{ base }}", no_proxy: ""}
      register: seen
      failed_when: "'proxy-authorization' in seen.json.headers or 'proxy-authorization' not in seen.json.proxy_saw"
    - name: a password with a hash sign works in http_proxy
      uri: {url: "{{ base }}/page"}
      environment: {http_proxy: "http://user:top#secret@127.0.0.1:{{ ports.plain }}", no_proxy: ""}
      register: seen
      failed_when: seen.json.headers['proxy-authorization'] | default('') != 'Basic ' ~ 'user:top#secret' | b64encode
