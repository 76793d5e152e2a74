uses: [attributes, texts]
bases: [[path, line], [path, line, regexp], [path, line, search_string], [path, state, regexp], [path, line, insertafter], [path, line, insertbefore], [path, line, regexp, backrefs]]
only_in_bases: [regexp, search_string]
values:
  line: [port=1, port=9, last, "", "ö\\1", "two\nlines"]
  regexp: ["^#?port=(\\d)", "^(one)$", nowhere, "^$", "(?i)PORT"]
  search_string: [port=, "[main]", nowhere]
