collections: [acme.tools]
