word: café
users:
  - {name: Ann, uid: 3, groups: [wheel, dev], shell: {path: /bin/zsh}, city: Oslo}
  - {name: bob, uid: 1, groups: [], shell: {path: /bin/sh}, city: oslo}
  - {name: Cy, uid: 2, groups: [dev], city: Lima}
settings: {port: 80, ratio: 0.5, tls: true, proxy: null, names: [b, a], nested: {z: 1, a: [{k: v}]}}
lazy: {greeting: "{{ word }}", numbers: "{{ [1, 2] }}"}
holed: [1, "{{ missing }}", 3]
holed_map: {a: 1, b: "{{ missing }}"}
broken_map: {a: 1, b: "{{ 1 / 0 }}"}
shared: &shared {a: [1]}
twice: {x: *shared, y: *shared}
referring: {x: "{{ shared }}", y: "{{ shared }}"}
day: 2024-02-29
moment: 2024-02-29 13:05:09.5
zoned: 2024-02-29T13:05:09+02:00
huge: 123456789012345678901234567890
prose: >-
  The well-known quick brown fox--a self-made, über-fast animal--jumps over the lazy dog
  and a supercalifragilisticexpialidocious x-y-z hedge.
lines: "one\n\n  two\r\nthree\n"
