plugin: generator
hosts:
  name: "{{ role }}-{{ stage }}"
  parents:
    - name: "{{ stage }}"
      vars: {stage: "{{ stage }}"}
      parents: [{name: stages}]
layers:
  role: [web, db]
  stage: [test, live]
