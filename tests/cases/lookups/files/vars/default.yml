chosen: true
