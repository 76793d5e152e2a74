uses: [attributes]
states:
  absent: ""
  sections: |
    printf 'top=1\n\n[main]\nport=1\n; port = 2\nname = a\n\n# last\n[ other ] # x\nport = 1\n[main]\nname = b\n' >f
  repeats: printf '[main]\n#port\nport = 2\n\tport\t=  1\nport = 3\nportable = 1\nport\n\n' >f; chown deploy f
  no last newline: printf '# only\n[main]\nport = 1' >f
  link: printf '[main]\n#port = 1\n' >t; chmod 640 t; ln -s t f
bases:
  - [path, section, option, value]
  - [path, section, option, values]
  - [path, section, option, value, state, exclusive]
  - [path, section, option, values, exclusive, ignore_spaces]
  - [path, section, option, allow_no_value]
  - [path, section, state]
  - [path, option, value]
only_in_bases: [value, values]
values:
  path: [/w/f, /w/f, /w/f, /w/f, /w/new/ö f]
  section: [main, main, main, other, new]
  option: [port, port, port, top]
  value: [1, "2", "", ö]
  values: [[1, 2], [3, 4, 3], [5]]
  section_has_values: [[{option: name, value: b}], [{option: port}], [{option: name, values: [c, d]}, {option: port, value: 9}]]
