- hosts: all
  tasks:
    - {uri: {url: "http://a"}, register: page}
    - ping:
      when: page.content == 'up'  # mistake
    - {slurp: {src: /etc/motd}, register: motd}
    - ping:
      when: ('Closed' in motd.content)  # mistake
    - ping:
      when: motd.content is search('Closed')  # mistake
    - copy: {dest: /a, content: "{{ motd.content }}"}  # mistake
    - ping:
      when: lookup('env', 'CI') is defined  # mistake
    - ping:
      when: lookup('env', 'STAGE') | default('test') == 'test'  # mistake
    - {command: getenforce, register: mode, when: ansible_system == 'Linux'}
    - ping:
      when: mode is defined  # mistake
    - {command: web --version, register: version}
    - command: /opt/web-{{ version }}/run  # mistake
