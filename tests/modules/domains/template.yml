uses: [attributes, paths]
controller: |
  echo old >same.j2; printf '{%% for n in [1, 2] %%}\n  {%% if n %%}\n{{ n }} \303\266\n  {%% endif %%}\n{%% endfor %%}\n' >loop.j2
  printf '{# a #}<# b #>[[ 1 ]] <%% if true %%>{{ 2 }}<%% endif %%>\r\n\n' >marks.j2; chmod 750 same.j2
bases: [[dest, src]]
ignore: [src, after_header, before_header]
values:
  dest: [/w/f, /w/f, /w/f, /w/f/, /w/new/f]
  src: [same.j2, loop.j2, marks.j2]
  mode: ["0600", preserve, u+x]
  newline_sequence: ["\n", "\r\n", "\\r"]
  output_encoding: [utf-8, latin-1, utf-16, ascii]
  block_start_string: ["<%"]
  block_end_string: ["%>"]
  comment_start_string: ["<#"]
  comment_end_string: ["#>"]
  variable_start_string: ["[["]
  variable_end_string: ["]]"]
  validate: [test -s %s, grep -q old %s]
  directory_mode: ["0700"]
left_out: {checksum: the action sets it, remote_src: for copy, local_follow: for copy}
