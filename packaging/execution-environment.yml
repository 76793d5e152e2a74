# An image for AWX and ansible-navigator in which ansible-playbook is churten. From the repository's root:
#
#   maturin build --release --out packaging/wheels
#   ansible-builder build --file packaging/execution-environment.yml --tag churten-ee
#
# Add the collections that your playbooks use under `dependencies.galaxy`.
version: 3

images:
  base_image:
    name: quay.io/fedora/fedora:42

dependencies:
  python_interpreter:
    package_system: python3
    python_path: /usr/bin/python3
  ansible_core:
    package_pip: ansible-core>=2.19,<2.23
  ansible_runner:
    package_pip: ansible-runner
  system:
    - git-core
    - openssh-clients

additional_build_files:
  - src: wheels/*.whl
    dest: wheels

additional_build_steps:
  append_final:
    - COPY _build/wheels /tmp/wheels
    - RUN $PYCMD -m pip install --no-index --find-links /tmp/wheels churten && rm -r /tmp/wheels
    - RUN churten link --force /usr/local/bin
    - ENV CHURTEN_PYTHON=/usr/bin/python3
