part: first
