- hosts: localhost
  gather_facts: false
  vars:
    port_http: 80
    port_tls: "{{ port_http + 363 }}"
    users:
      - {name: ann, db: {hosts: [a, b], role: rw}}
      - {name: bob}
  tasks:
    - assert:
        that:
          - q('items', 1, [2, [3]]) == [1, 2, [3]]
          - q('list', [1], 2) == [[1], 2]
          - q('indexed_items', ['a', 'b']) | map('list') == [[0, 'a'], [1, 'b']]
          - "q('dict', {1: port_tls}) == [{'key': 1, 'value': 443}]"
          - q('nested', [1, 2], [['a', 'b']], [true]) == [[1, 'a', 'b', true], [2, 'a', 'b', true]]
          - q('together', [1, 2], ['a']) == [[1, 'a'], [2, none]]
          - "q('subelements', users, 'db.hosts', {'skip_missing': true}) | map('last') == ['a', 'b']"
          - "q('subelements', users[:1], 'db.hosts')[0][0] == {'name': 'ann', 'db': {'role': 'rw'}}"
          - q('sequence', '3') == ['1', '2', '3']
          - q('sequence', '2-10/4:n%02d') == ['n02', 'n06', 'n10']
          - q('sequence', 'start=3 end=1 stride=-1') == ['3', '2', '1']
          - q('sequence', start=9, count=2, format='%x') == ['9', 'a']
          - q('sequence', 'count=0') == []
          - lookup('random_choice', 7, 7) == 7
          - q('vars', 'port_http', 'port_tls') == [80, 443]
          - lookup('vars', 'port_ssh', default=22) == 22
          - lookup('vars', 'port_ssh') is undefined
          - q('varnames', '^port_') | sort == ['port_http', 'port_tls']
          - q('inventory_hostnames', 'web:!web1') == ['web2']
          - lookup('config', 'DEFAULT_FORKS') is integer
          - q('config', 'NO_SUCH_SETTING', on_missing='skip') == []
          - lookup('env', 'NO_SUCH_VARIABLE') == ''
          - lookup('env', 'NO_SUCH_VARIABLE', default=undef()) is undefined
          - lookup('pipe', 'ls play.*') == 'play.yml'
          - q('lines', 'echo a; echo b') == ['a', 'b']
          - lookup('lines', 'echo a; echo b') == 'a,b'
