argument_specs:
  main:
    options:
      web_protocol:
        choices: [http, https]
