all:
  vars: {level: all, raw: !unsafe "{{ kept }}"}
  hosts: {direct: }
  children:
    web:
      hosts:
        web[1:2]: {own: yaml}
      vars: {level: web}
      children:
        edge: {hosts: web1}
