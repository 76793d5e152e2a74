- hosts: localhost
  gather_facts: false
  ignore_errors: true
  vars:
    ports: "{{ lookup('file', 'ports.json') | from_json }}"
  tasks:
    - name: a chain through an intermediate, to an authority that has an expired twin
      uri: {url: "https://127.0.0.1:{{ ports.good }}/", ca_path: "{{ item }}"}
      loop: [ca.pem, renewed.pem]
    - name: a chain that one of its certificates does not allow
      uri: {url: "https://127.0.0.1:{{ ports[item[0]] }}/", ca_path: "{{ item[1] }}.pem"}
      loop: [[too_long, short], [unfit_issuer, ca], [for_clients, clients], [good, old], [good, short]]
      register: answer
      failed_when: "'CERTIFICATE_VERIFY_FAILED' not in answer.msg"
    - name: the host is named only in the common name
      uri: {url: "https://localhost:{{ ports.localhost }}/", ca_path: ca.pem}
    - name: the lookup reaches that server too
      assert:
        that: lookup('url', 'https://localhost:' ~ ports.localhost, ca_path=playbook_dir ~ '/ca.pem') is search('GET')
    - name: in SSL_CERT_DIR only a name that is a hash counts
      uri: {url: "https://127.0.0.1:{{ ports.good }}/"}
      environment: {SSL_CERT_DIR: "{{ playbook_dir }}"}
      register: answer
      failed_when: "'CERTIFICATE_VERIFY_FAILED' not in answer.msg"
