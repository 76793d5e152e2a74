plugin: ansible.builtin.constructed
compose:
  letters: inventory_hostname | length
  skipped: missing + 1
groups:
  long-names: letters > 7
keyed_groups:
  - {key: stage, prefix: in, parent_group: places}
  - {key: "{'a': '', 'b': stage}", trailing_separator: false}
  - {key: "['x.y', none]", prefix: item, separator: "", default_value: blank}
