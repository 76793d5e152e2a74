# Each expression has Python's text, or fails as it does in Python.
- hosts: localhost
  gather_facts: false
  vars:
    m: "{{ '2024-03-09 14:05:06' | to_datetime }}"
    z: "{{ '2024-03-09 14:05:06 +0200' | to_datetime('%Y-%m-%d %H:%M:%S %z') }}"
    bs: \
    answers:
      - ["{{ (m.strptime('2020-01-02 +0100', '%Y-%m-%d %z')) | string }}", "2020-01-02 00:00:00+01:00"]
      - ["{{ (m.today().year > 2000 and m.date().today() | type_debug) | string }}", "date"]
      - ["{{ (z.utctimetuple() | list) | string }}", "[2024, 3, 9, 12, 5, 6, 5, 69, 0]"]
      - ["{{ (z.timetuple() | list) | string }}", "[2024, 3, 9, 14, 5, 6, 5, 69, -1]"]
      - ["{{ (m.fromordinal(738000)) | string }}", "2021-07-29 00:00:00"]
      - ["{{ (m.date().fromordinal(1)) | string }}", "0001-01-01"]
      - ["{{ (m.fromisocalendar(2020, 53, 7)) | string }}", "2021-01-03 00:00:00"]
      - ["{{ (m.combine(m, m.max.time())) | string }}", "2024-03-09 23:59:59.999999"]
      - ["{{ (m.combine(m.date(), m.time(), z.tzinfo)) | string }}", "2024-03-09 14:05:06+02:00"]
      - ["{{ ([m.min, m.max, m.resolution, m.fold] | map('string') | join(' ')) | string }}", "0001-01-01 00:00:00 9999-12-31 23:59:59.999999 0:00:00.000001 0"]
      - ["{{ ([m.date().min, m.date().max, m.date().resolution] | map('string') | join(' ')) | string }}", "0001-01-01 9999-12-31 1 day, 0:00:00"]
      - ["{{ ([m.time().min, m.time().max, m.time().resolution] | map('string') | join(' ')) | string }}", "00:00:00 23:59:59.999999 0:00:00.000001"]
      - ["{{ ([(m-m).min, (m-m).max, (m-m).resolution] | map('string') | join(' ')) | string }}", "-999999999 days, 0:00:00 999999999 days, 23:59:59.999999 0:00:00.000001"]
      - ["{{ (m.time().fromisoformat('01:02:03.5')) | string }}", "01:02:03.500000"]
      - ["{{ (m.time().fromisoformat('0102')) | string }}", "01:02:00"]
      - ["{{ (m.time().isoformat('minutes')) | string }}", "14:05"]
      - ["{{ (m.time().utcoffset() is none and m.dst() is none and z.dst() is none) | string }}", "True"]
      - ["{{ (m.timetz()) | string }}", "14:05:06"]
      - ["{{ (m.now(z.tzinfo).utcoffset()) | string }}", "2:00:00"]
      - ["{{ (m.replace(2020, 1, day=5)) | string }}", "2020-01-05 14:05:06"]
      - ["{{ (m.time().replace(3)) | string }}", "03:05:06"]
      - ["{{ (m.date().fromisoformat('20200102')) | string }}", "2020-01-02"]
      - ["{{ (m.fromisoformat('2020-01-02T03:04:05Z')) | string }}", "2020-01-02 03:04:05+00:00"]
      - ["{{ (m.fromisoformat('2020-01-02 03:04:05+01:30')) | string }}", "2020-01-02 03:04:05+01:30"]
      - ["{{ (z.tzinfo.utcoffset(none)) | string }}", "2:00:00"]
      - ["{{ (z.tzinfo.tzname(none)) | string }}", "UTC+02:00"]
      - ["{{ (z.astimezone(z.tzinfo.utc)) | string }}", "2024-03-09 12:05:06+00:00"]
      - ["{{ ((258).to_bytes(4, 'little').hex()) | string }}", "02010000"]
      - ["{{ ((-2).to_bytes(2, signed=true).hex()) | string }}", "fffe"]
      - ["{{ ((0).to_bytes(0).hex() ~ (5).to_bytes().hex()) | string }}", "05"]
      - ["{{ ((0).from_bytes([255, 0], 'little', signed=true)) | string }}", "255"]
      - ["{{ ((0).from_bytes([255, 0], signed=true)) | string }}", "-256"]
      - ["{{ ((0).from_bytes(''.encode())) | string }}", "0"]
      - ["{{ ((1.5).hex() ~ (0.0).hex() ~ (-0.1).hex() ~ (5e-324).hex()) | string }}", "0x1.8000000000000p+00x0.0p+0-0x1.999999999999ap-40x0.0000000000001p-1022"]
      - ["{{ ((0.0).fromhex('0x1.8p3') ~ (0.0).fromhex('-ff')) | string }}", "12.0-255.0"]
      - ["{{ ('abcde'.encode().hex(':', 2) ~ 'abcde'.encode().hex(':', -2) ~ 'ab'.encode().hex('-')) | string }}", "61:6263:64656162:6364:6561-62"]
      - ["{{ (''.encode().fromhex('61 62ff')) | string }}", "b'ab\\xff'"]
      - ["{{ ('éa'.encode('latin1').title()) | string }}", "b'\\xe9A'"]
      - ["{{ ('a,b,c'.encode().rsplit(','.encode(), 1)) | string }}", "[b'a,b', b'c']"]
      - ["{{ ('a,b,c'.encode().split(sep=','.encode(), maxsplit=1)) | string }}", "[b'a', b'b,c']"]
      - ["{{ ('a,b'.encode().partition(','.encode())) | string }}", "(b'a', b',', b'b')"]
      - ["{{ ('éab'.encode().find(98) ~ 'éab'.encode().index('b'.encode()) ~ 'éé'.encode().count(195)) | string }}", "332"]
      - ["{{ ('ab'.encode().startswith(('x'.encode(), 'a'.encode()))) | string }}", "True"]
      - ["{{ (','.encode().join(['a'.encode(), 'é'.encode()])) | string }}", "b'a,\\xc3\\xa9'"]
      - ["{{ ('é'.encode().center(5, '*'.encode()) ~ 'é'.encode().zfill(4)) | string }}", "b'**\\xc3\\xa9*'b'00\\xc3\\xa9'"]
      - ["{{ (['é'.encode().isalpha(), '²'.encode('latin1').isdigit(), 'é'.encode().isascii(), '1'.encode().isalnum()]) | string }}", "[False, False, False, True]"]
      - ["{{ ('abc'.encode().translate(''.encode().maketrans('a'.encode(), 'z'.encode()), 'b'.encode())) | string }}", "b'zc'"]
      - ["{{ ('abc'.encode().translate(none, 'b'.encode())) | string }}", "b'ac'"]
      - ["{{ ('abc'.encode().replace('b'.encode(), 'éé'.encode()).removeprefix('a'.encode())) | string }}", "b'\\xc3\\xa9\\xc3\\xa9c'"]
      - ["{{ (''.encode().fromhex('610b620a630d').splitlines()) | string }}", "[b'a\\x0bb', b'c']"]
      - ["{{ ('Faß.Bücher.EXAMPLE.'.encode('idna')) | string }}", "b'fass.xn--bcher-kva.EXAMPLE.'"]
      - ["{{ ('例え。テスト'.encode('idna')) | string }}", "b'xn--r8jz45g.xn--zckzah'"]
      - ["{{ ('i❤.ws'.encode('idna') ~ '😀A.ws'.encode('idna')) | string }}", "b'xn--i-7iq.ws'b'xn--a-iv3s.ws'"]
      - ["{{ (''.encode('idna') ~ '_x.Y'.encode('idna')) | string }}", "b''b'_x.Y'"]
      - ["{{ ('XN--bcher-kva.xn--r8jz45g'.encode().decode('idna')) | string }}", "bücher.例え"]
      - ["{{ ('3年B組金八先生ü-é'.encode('punycode')) | string }}", "b'3B--dma7gx689c8gak76gkh9bw9qqv5c'"]
      - ["{{ ('3B-ww4c5e180e575a65lsy2b'.encode().decode('punycode')) | string }}", "3年B組金八先生"]
      - ["{{ (('é€😀\"' ~ bs).encode('unicode_escape')) | string }}", "b'\\\\xe9\\\\u20ac\\\\U0001f600\"\\\\\\\\'"]
      - ["{{ (('é€' ~ bs).encode('raw_unicode_escape')) | string }}", "b'\\xe9\\\\u20ac\\\\'"]
      - ["{{ ((bs ~ 'x41' ~ bs ~ '101' ~ bs ~ 'u20ac' ~ bs ~ 'q' ~ bs ~ bs ~ 'né').encode().decode('unicode-escape')) | string }}", "AA€\\q\\nÃ©"]
      - ["{{ ((bs ~ 'u20ac' ~ bs ~ bs ~ 'u20ac' ~ bs ~ 'n').encode().decode('raw_unicode_escape')) | string }}", "€\\\\u20ac\\n"]
      - ["{{ (''.encode().fromhex('95 5c ff 41').decode('shift_jis', 'replace')) | string }}", "表�A"]
      - ["{{ ('é'.encode('646', 'ignore') ~ 'я'.encode('1251') ~ 'я'.encode('cyrillic') ~ 'é'.encode('iso-8859-1') ~ 'é'.encode('8859')) | string }}", "b''b'\\xff'b'\\xef'b'\\xe9'b'\\xe9'"]
    failures:
      - "{{ m.fromordinal(0) }}"
      - "{{ m.date().fromisocalendar(2021, 53, 1) }}"
      - "{{ m.date().replace(hour=1) }}"
      - "{{ m.date().fromisoformat('2020-01-02T03:04') }}"
      - "{{ (128).to_bytes(1, signed=true).hex() }}"
      - "{{ (-1).to_bytes(2).hex() }}"
      - "{{ ''.encode().fromhex('6 1') }}"
      - "{{ 'a,b'.encode().split(',') }}"
      - "{{ 'a..b'.encode('idna') }}"
      - "{{ ('é' * 64).encode('idna') }}"
      - "{{ 'xn--a'.encode().decode('idna') }}"
      - "{{ ('a' ~ bs).encode().decode('unicode_escape') }}"
  tasks:
    - assert: {that: "item[0] == item[1]", quiet: true}
      loop: "{{ answers }}"
    - set_fact: {unexpected: "{{ failures[item] | string }}"}
      loop: "{{ range(failures | length) | list }}"
      ignore_errors: true
      register: tried
    - assert: {that: "tried.results | reject('failed') == []"}
