driver: {name: default}
platforms:
  - {name: instance, address: "${HOST_ADDRESS}", identity_file: "${HOST_KEY}"}
