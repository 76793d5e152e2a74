limits: {cpu: 1, memory: 1}
port: 1
owner: base
