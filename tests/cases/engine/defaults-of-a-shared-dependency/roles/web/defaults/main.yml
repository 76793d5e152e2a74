limits: {cpu: 2, disk: 2}
port: 2
