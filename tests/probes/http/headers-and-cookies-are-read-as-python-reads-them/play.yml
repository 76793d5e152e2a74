- hosts: localhost
  gather_facts: false
  ignore_errors: true
  vars:
    ports: "{{ lookup('file', 'ports.json') | from_json }}"
    base: http://127.0.0.1:{{ ports.plain }}
  tasks:
    - name: cookies are grouped by path, and keep their quotes
      uri: {url: "{{ base }}/jar"}
      register: answer
      failed_when: >-
        answer.cookies != {'b': '"x y"', 'a': '1', 'bare': none, 'gone': '1', 'kept': '1', 'deep': '1'}
        or answer.cookies.keys() | list != ['b', 'a', 'bare', 'gone', 'kept', 'deep']
    - name: the cookie with the longer path goes first, and the fragment is in the result but not in the request
      uri: {url: "{{ base }}/a/b/start"}
      register: seen
      failed_when: >-
        seen.json.headers.cookie != 'near=2; wide=1' or seen.json.path != '/a/b/next?x=1'
        or seen.url != base ~ '/a/b/next?x=1#part'
    - name: a redirect that is not followed has its last Set-Cookie
      uri: {url: "{{ base }}/login", follow_redirects: none, status_code: 302}
      register: answer
      failed_when: answer.set_cookie != 'session=42'
    - name: odd forms of Location
      uri: {url: "{{ base }}{{ item[0] }}"}
      loop: [["/query?a=1", "/query?b=2"], [/spaced, /a%20page/caf%C3%A9], [/scheme, /next]]
      register: seen
      failed_when: seen.json.path != item[1]
    - name: signs in a query go out as they are
      uri: {url: '{{ base }}/q?up{job="a"}>0|x'}
      register: seen
      failed_when: seen.json.path != '/q?up{job="a"}>0|x'
    - name: a realm with a comma
      uri: {url: "{{ base }}/guarded", user: anna, password: open-sesame}
    - name: a macro, an account and a quoted password in netrc
      uri: {url: "{{ base }}/"}
      environment: {NETRC: "{{ playbook_dir }}/netrc"}
      register: seen
      failed_when: seen.json.headers.authorization != 'Basic ' ~ 'anna:#a "b' | b64encode
    - name: chunks with long extensions, and no line after the last
      uri: {url: "{{ base }}/chunks", return_content: true}
      register: answer
      failed_when: answer.content != 'x' * 70006
    - name: a body without its last chunk is a failure
      get_url: {url: "{{ base }}/cut", dest: "{{ playbook_dir }}/cut"}
      register: got
      failed_when: got.status_code is defined or (playbook_dir ~ '/cut') is exists
    - name: a length that is no number
      uri: {url: "{{ base }}/until-closed", return_content: true}
      register: answer
      failed_when: answer.content != 'all of it'
    - name: the plain file name wins
      get_url: {url: "{{ base }}/named", dest: "{{ playbook_dir }}"}
      register: got
      failed_when: got.dest | basename != 'a;b.txt'
    - name: a long chunked upload with another method
      uri:
        url: "{{ base }}/upload"
        method: PROPFIND
        body: "{{ 'y' * 200000 }}"
        headers: {transfer-encoding: chunked, Expect: 100-continue}
      register: seen
      failed_when: seen.json.body != 'y' * 200000
    - name: a POST without a body has a length
      uri: {url: "{{ base }}/", method: POST}
      register: seen
      failed_when: seen.json.headers['content-length'] != '0'
    - name: a slash and an at sign in the password of a proxy whose variable is in capitals
      uri: {url: "{{ base }}/page"}
      environment: {HTTP_PROXY: "http://user:a/b@c@127.0.0.1:{{ ports.plain }}/", no_proxy: ""}
      register: seen
      failed_when: seen.json.headers['proxy-authorization'] != 'Basic ' ~ 'user:a/b@c' | b64encode
    - name: a packed archive has the type of its content
      uri:
        url: "{{ base }}/upload"
        method: POST
        body_format: form-multipart
        body: {release: {filename: app.tar.gz, content: "1"}}
      register: seen
      failed_when: "'application/x-tar' not in seen.json.body"
