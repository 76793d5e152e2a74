uses: [packages]
bases: [[name, state]]
values:
  name: [demo-app, demo-app, demo-app=1.1, "demo-app,demo-tool", [demo-lib, demo-tool], [], demo-mta, demo-l*, missing]
  state: [present, present, latest, absent]
  use: [auto, apt, ansible.builtin.apt]
