- hosts: localhost
  gather_facts: false
  roles:
    - role: web
      web_protocol: htps  # mistake
