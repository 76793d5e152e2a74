fresh_host: true
controller: |
  echo sent > upload.txt; printf '\0\377' > bytes; seq 20000 > medium
  printf '$ANSIBLE_VAULT;1.1;AES256\n3031\n' > vaulted
  seq 400000 > large  # Over the 2 MiB that can go with a request.
setup: |
  mkdir /srv/site saved; cd /srv/site; echo payload > file.txt; sha256sum file.txt > SUMS; touch -d 2020-01-01 *
  tar cf a.tar --mtime=2020-01-01 file.txt; echo 'machine localhost login me password sesame' > /srv/netrc
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=site -keyout /srv/key -out /srv/cert \
    -addext subjectAltName=DNS:localhost,DNS:site.test 2>/dev/null
  python3 /opt/fixtures/web_server.py /srv/cert /srv/key >/dev/null 2>&1 </dev/null
steps:
  - {name: get, uri: {url: "http://localhost:8080/echo?a=1", headers: {X-Token: 5}, return_content: true}}
  - {name: json, uri: {url: "http://localhost:8080/echo", method: put, body_format: json, body: {a: [1, é]}}}
  - {name: a body on get, uri: {url: "http://localhost:8080/echo", body: text, force: true}}
  - {name: a form, uri: {url: "http://localhost:8080/echo", method: POST, body_format: form-urlencoded, body: {a: [1, 2], b c: é&}}}
  - name: several parts
    uri:
      url: http://localhost:8080/echo
      method: POST
      body_format: form-multipart
      body: {text: value, file: {filename: upload.txt}, coded: {content: abc, filename: c.bin, multipart_encoding: base64}}
  - {name: a file, uri: {url: "http://localhost:8080/echo", method: POST, src: upload.txt}}
  - {name: a vault file as it is, uri: {url: "http://localhost:8080/checksum", method: PUT, src: vaulted, return_content: true}}
  - {name: a large file, uri: {url: "http://localhost:8080/checksum", method: PUT, src: large, return_content: true}}
  - name: files in a loop
    uri: {url: "http://localhost:8080/checksum", method: PUT, src: "{{ item }}", return_content: true}
    loop: [upload.txt, bytes, large, medium, large, upload.txt]
  - {name: a file of the host, uri: {url: "http://localhost:8080/echo", method: PUT, src: /srv/site/file.txt, remote_src: true}}
  - {name: an error, uri: {url: "http://localhost:8080/status/500", return_content: true}}
  - {name: an expected error, uri: {url: "http://localhost:8080/status/404", status_code: [200, 404]}}
  - {name: nobody listens, uri: {url: "http://127.0.0.1:9/"}}
  - {name: a redirect, uri: {url: "http://localhost:8080/redirect/302", headers: {X-Token: a}, unredirected_headers: [x-token]}}
  - {name: an unsafe redirect, uri: {url: "http://localhost:8080/redirect/303", method: POST, status_code: 303}, ignore: [cookies, cookies_string]}
  - {name: a body follows 307, uri: {url: "http://localhost:8080/redirect/307", method: POST, body: b, follow_redirects: all}}
  - {name: basic, uri: {url: "http://localhost:8080/basic", user: me, password: sesame}}
  - {name: a wrong password, uri: {url: "http://localhost:8080/basic", user: me, password: wrong-one, force_basic_auth: true}}
  - {name: digest, uri: {url: "http://localhost:8080/digest", user: me, password: sesame}}
  - {name: netrc, uri: {url: "http://localhost:8080/basic"}, environment: {NETRC: /srv/netrc}}
  - {name: gzip, uri: {url: "http://localhost:8080/gzip", return_content: true}}
  - {name: chunks, uri: {url: "http://localhost:8080/chunked", return_content: true}}
  - {name: a charset, uri: {url: "http://localhost:8080/latin", return_content: true}}
  - {name: save, uri: {url: "http://localhost:8080/file.txt", dest: /w/saved/u, mode: "0600", status_code: [200, 304]}}
  - {name: a socket, uri: {url: "http://localhost/echo", unix_socket: /run/site.sock}}
  - {name: a proxy, uri: {url: "http://site.test/x"}, environment: {http_proxy: "http://u:p@127.0.0.1:3128"}}
  - {name: past the proxy, uri: {url: "http://localhost:8080/echo"}, environment: {http_proxy: "127.0.0.1:3128", no_proxy: localhost}}
  - {name: a tunnel, uri: {url: "https://site.test/echo", ca_path: /srv/cert}, environment: {https_proxy: "127.0.0.1:3128"}}
  - {name: an unknown authority, uri: {url: "https://localhost:8443/echo"}, vary: [msg]}
  - {name: another name, uri: {url: "https://127.0.0.1:8443/echo", ca_path: /srv/cert}, vary: [msg]}
  - {name: a client certificate, uri: {url: "https://localhost:8444/echo", validate_certs: false, client_cert: /srv/cert, client_key: /srv/key}}
  - {name: download, get_url: {url: "http://localhost:8080/file.txt", dest: /w/file, owner: deploy}}
  - name: a listed checksum
    before: echo stale > file
    get_url: {url: "http://localhost:8080/file.txt", dest: /w/file, checksum: "sha256:http://localhost:8080/SUMS", backup: true}
  - {name: a wrong checksum, get_url: {url: "http://localhost:8080/file.txt", dest: /w/file, checksum: "md5:abcd"}, vary: [msg]}
  - {name: the server's name for it, get_url: {url: "http://localhost:8080/attachment", dest: /w/saved}}
  - {name: a download that breaks off, get_url: {url: "http://localhost:8080/short", dest: /w/file, force: true}, vary: [msg]}
  - {name: nothing to download, get_url: {url: "http://localhost:8080/status/404", dest: /w/none}}
  - {name: a local URL, get_url: {url: "file:///srv/site/file.txt", dest: /w/local}}
  - {name: unpack a URL, unarchive: {src: "http://localhost:8080/a.tar", dest: /w/saved, remote_src: true}}
  - {name: empty text is nothing, uri: {url: "https://localhost:8443/echo", validate_certs: false, src: "", unix_socket: "", client_cert: ""}}
  - name: a download over a link keeps its secrecy
    before: echo old > secret; chown deploy secret; chmod 600 secret; ln -s secret link
    get_url: {url: "http://localhost:8080/file.txt", dest: /w/link, force: true}
  - name: a response over a link
    before: ln -sf secret link
    uri: {url: "http://localhost:8080/latin", dest: /w/link}
  - name: a response over a link, with an owner and a mode
    before: ln -sf secret link
    uri: {url: "http://localhost:8080/latin", dest: /w/link, owner: daemon, mode: "0640"}
  - name: a response over a link to the same content
    before: echo payload > secret; ln -sf secret link
    uri: {url: "http://localhost:8080/file.txt", dest: /w/link, force: true, mode: "0640"}
  - name: a response over a link that leads nowhere
    before: ln -sf nowhere link
    uri: {url: "http://localhost:8080/latin", dest: /w/link}
