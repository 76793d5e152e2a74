fresh_host: true
vary: [stdout, stderr]
ignore: [stdout_lines, stderr_lines]
setup: |
  # ansible-core needs pkg_resources, and a link to pip's wheel makes a virtual environment in no time.
  unzip -q /usr/share/python-wheels/setuptools-*.whl 'pkg_resources/*' -d /usr/lib/python3/dist-packages
  python3 -m venv --without-pip /opt/env
  unzip -q /usr/share/python-wheels/pip-*.whl -d /opt/env/lib/python3*/site-packages
  printf '#!/bin/sh\nexec /opt/env/bin/python -m pip "$@"\n' >/opt/env/bin/pip3
  chmod 755 /opt/env/bin/pip3
  printf '[global]\nno-index = true\nfind-links = /opt/wheels\n' >/etc/pip.conf
  mkdir -p /opt/wheels/demo_app-1.2.dist-info
  cd /opt/wheels/demo_app-1.2.dist-info
  printf 'Metadata-Version: 2.1\nName: demo-app\nVersion: 1.2\n' >METADATA
  printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' >WHEEL
  touch RECORD
  cd .. && zip -qrm demo_app-1.2-py3-none-any.whl demo_app-1.2.dist-info
watch: ls /opt/env/lib/python3*/site-packages
steps:
  - {name: a range, pip: {name: "Demo_App<2,>=1", virtualenv: /opt/env}}
  - {name: two versions, pip: {name: [a, b], version: 1, virtualenv: /opt/env}, vary: [msg]}
  - {name: a removal, pip: {name: demo-app, virtualenv: /opt/env, state: absent}}
  - {name: empty text is nothing, pip: {name: demo-app, virtualenv: /opt/env, state: absent, extra_args: "", chdir: ""}}
