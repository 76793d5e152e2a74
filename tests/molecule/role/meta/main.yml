galaxy_info: {namespace: acme, role_name: site, author: acme}
