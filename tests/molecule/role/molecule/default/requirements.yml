roles: [acme.base]
