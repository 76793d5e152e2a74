- hosts: localhost
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: the last argument
      pip: {executable: "{{ playbook_dir }}/pip", name: "{{ item[0] }}", version: "{{ item[1] }}"}
      loop:
        - [app, latest, app]
        - [app, "1.0", app==1.0]
        - [app, ">=1", app>=1]
        - [/srv/app.whl, "1.0", /srv/app.whl]
      register: ran
      failed_when: ran.stdout.split() | last != item[2]
    - name: a variable in a name
      pip: {executable: "{{ playbook_dir }}/pip", name: /srv/$WHEEL}
      environment: {WHEEL: app.whl}
      register: ran
      failed_when: ran.stdout.split() | last != '/srv/app.whl' or ran.cmd | last != '/srv/$WHEEL'
