flag: 1
