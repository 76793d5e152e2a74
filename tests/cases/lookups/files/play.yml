- hosts: localhost
  gather_facts: false
  tasks:
    - include_vars: "{{ item }}"
      with_first_found:
        - "{{ not_defined }}.yml"
        - missing.yml
        - default.yml

    - tempfile:
        state: directory
      register: scratch

    - assert:
        that:
          - chosen
          - lookup('file', 'note.txt') == '  {' ~ '{ not_a_template }}'
          - lookup('file', 'note.txt', lstrip=true, rstrip=false) | length == 22
          - q('fileglob', 'app.*') | map('basename') | sort == ['app.ini', 'app.properties']
          - "lookup('first_found', {'files': ['none', 'list.j2'], 'paths': ['templates']}) == playbook_dir ~ '/templates/list.j2'"
          - q('first_found', 'none', skip=true) == []
          - lookup('csvfile', 'b', file='table.csv', delimiter=',') == 'Big, "bold"'
          - lookup('csvfile', '2 file=table.csv delimiter=, keycol=2 col=0') == 'b'
          - lookup('csvfile', 'z', file='table.csv', delimiter=',', default=0) == 0
          - q('ini', 'path', 'rate', file='app.ini', section='app') == ['/srv/app ; kept', '5%']
          - lookup('ini', 'motd section=app file=app.ini').splitlines() == ['one', 'two']
          - lookup('ini', 'path', file='app.ini', section='app', case_sensitive=true, default='none') == 'none'
          - q('ini', 'user', file='app.properties', type='properties', re=true) == ['ann', '/home/ann']
          - "lookup('template', 'parts/hello.j2', template_vars={'greeting': 'hi'}).split() == ['hi', 'parts/hello.j2']"
          - lookup('template', 'list.j2') == [1, 2]
          - lookup('password', 'files/saved.password') == 'hunter2hunter2'
          - lookup('password', 'files/saved.password encrypt=md5_crypt') == 'hunter2hunter2' | password_hash('md5', 'saltsalt')
          - lookup('password', '/dev/null', seed='web1', length=8) == 'PHReYru8'
          - lookup('password', '/dev/null chars=digits,,') is match('[0-9,]{20}$')
          - lookup('password', scratch.path ~ '/new/password') == lookup('file', scratch.path ~ '/new/password')

    - file:
        path: "{{ scratch.path }}"
        state: absent
