uses: [attributes, texts]
bases: [[path, block], [path, block], [path, block, insertafter], [path, block, insertbefore], [path, state]]
values:
  block: [old, "new\nlines\n", "", "  ö\n\n"]
  marker: ["# {mark} ANSIBLE MANAGED BLOCK", "<!-- {mark} -->"]
  marker_begin: [START]
  marker_end: [STOP]
