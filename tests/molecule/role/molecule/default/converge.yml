- hosts: all
  become: true
  roles: [acme.base, acme.tools.mark, acme.site]
