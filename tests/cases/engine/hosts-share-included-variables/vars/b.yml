flag: true
