uses: [attributes, web]
bases: [[url, dest]]
vary: [src]
values:
  url: [http://localhost:8080/file.txt, http://localhost:8080/file.txt, https://localhost:8443/file.txt, http://localhost:8080/missing, file:///srv/site/file.txt]
  checksum: ["sha256:http://localhost:8080/SUMS", "sha1:0000000000000000000000000000000000000000"]
  tmp_dest: [/tmp, /nowhere]
faults:
  a missing directory: {state: absent, args: {url: "http://localhost:8080/file.txt", dest: /w/f/}}
