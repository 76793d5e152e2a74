uses: [paths]
bases: [[paths], [paths, recurse], [paths, file_type, recurse]]
values:
  paths: [/w, /w, /w/f, [/w/f, /w/t], "/w/f,/etc/skel"]
  patterns: ["*.txt", ["?", "*.conf"], ".*\\.conf", "a.*,f"]
  excludes: ["*.txt", [f], ".*b.*"]
  age: [1h, -1h, 2w, "-100"]
  size: ["1", "-4", 1k, "4"]
  contains: [old, "^deep", "down$", "(?s).*last"]
  depth: [1, 2]
  encoding: [utf-8, latin-1]
  mode: ["0644", "u=rw", "0040"]
left_out: {limit: which files it keeps depends on the file system's order}
