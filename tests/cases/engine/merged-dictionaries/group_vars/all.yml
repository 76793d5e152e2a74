limits: {cpu: 1, memory: {soft: 1, hard: 2}}
