# The variables of every template in written.txt and of the generated ones.
zero: 0
seven: 7
minus: -3
huge: 123456789012345678901234567890
half: 0.5
real: -2.75
flag: true
nothing: null
empty: ""
word: abc
digits: "42"
phrase: " Héllo, wörld  x\t1\n"
numbers: [3, 1, 2]
words: [b, a, ""]
mixed: [1, a, null, 2.5, [1], {k: v}]
none_at_all: []
table: {a: 1, b: [1, 2], 3: x, items: shadowed}
day: 2024-02-29
moment: 2024-02-29 13:04:05.250
earlier: 2023-12-31 23:00:00
zoned: 2024-03-01 01:02:03+02:00

lazy: "{{ seven * 2 }}"
lazy_list: ["{{ seven }}", "x{{ word }}", ["{{ numbers }}"]]
lazy_table: {a: "{{ word }}", b: "{{ lazy_table.a }}!", c: {d: "{{ half }}"}}
broken: "{{ 1 // zero }}"
dangling: "{{ missing }}"
holey: [1, "{{ missing }}"]
left_out: "{{ omit }}"
sparse: {a: 1, b: "{{ omit }}", c: [1, "{{ omit }}"]}
unsafe: !unsafe "{{ seven }}"
cycle: "{{ cycle }}"
bottomless: ["{{ bottomless }}"]
alias: "{{ numbers }}"
pair: "{{ (1, 2) }}"
tree: [{name: a, kids: [{name: b, kids: []}, {name: c, kids: [{name: d, kids: []}]}]}, {name: e, kids: []}]
