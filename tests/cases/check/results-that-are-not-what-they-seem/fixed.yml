- hosts: all
  tasks:
    - {uri: {url: "http://a", return_content: true}, register: page}
    - ping:
      when: page.content == 'up'
    - {slurp: {src: /etc/motd}, register: motd}
    - ping:
      when: ('Closed' in motd.content | b64decode)
    - ping:
      when: motd.content | b64decode is search('Closed')
    - copy: {dest: /a, content: "{{ motd.content | b64decode }}"}
    - ping:
      when: lookup('env', 'CI') != ''
    - ping:
      when: lookup('env', 'STAGE') | default('test', true) == 'test'
    - {command: getenforce, register: mode, when: ansible_system == 'Linux'}
    - ping:
      when: mode is not skipped
    - {command: web --version, register: version}
    - command: /opt/web-{{ version.stdout }}/run
