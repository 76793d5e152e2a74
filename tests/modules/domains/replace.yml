uses: [attributes, texts]
bases: [[path, regexp], [path, regexp, replace], [path, regexp, replace]]
values:
  regexp: ["^port=(\\d)$", "(o)", "\\s*$", nowhere, "(?s)one(.*)port", "^"]
  replace: [x, "\\1\\1", "\\g<0>", "ö\\n"]
  after: [one, port=1, nowhere]
  before: [last, port, nowhere]
