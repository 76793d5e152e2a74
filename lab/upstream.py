"""ansible-core's integration targets: fetching them, and the shell commands that run one inside a test host."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from hosts import LAB, TESTHOST

VERSION = "2.22.0"
# A recent cryptography makes the oracle print a deprecation warning, which breaks targets that compare stderr.
WHEELS = [
    "cryptography<47",
    "passlib==1.7.4",
    "pexpect==4.9.0",
    "argcomplete",
    "docutils",
    "setuptools",
    "tomli",
    "tomli-w",
]
DEBS = ["libuser", "bzip2", "debconf-utils", "equivs", "iptables", "libfaketime", "xz-utils"]

STATE = (LAB / "conformance").resolve()
VENV = STATE / "oracle"
SDIST = STATE / f"ansible_core-{VERSION}"
TARGETS = SDIST / "test/integration/targets"

# Paths inside a host.
PYTHON = "/opt/python/bin/python3"
WORK = "/tmp/wörk-λ"  # Not ASCII, on purpose.
SUITE = f"{WORK}/test/integration"
ORIGINALS = "/opt/sdist/test/integration/targets"

# What ansible-test would set.
ENV = {
    "PATH": "/opt/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/root",
    "LC_ALL": "C.UTF-8",
    "PAGER": "/bin/cat",
    "PIP_NO_INDEX": "1",
    "PYTHONPATH": f"{WORK}/lib",
    "OUTPUT_DIR": f"{WORK}/output_dir",
    "INVENTORY_PATH": f"{SUITE}/inventory",
    "ANSIBLE_CONFIG": f"{SUITE}/integration.cfg",
    "ANSIBLE_INVENTORY": "/dev/null",
    "ANSIBLE_INVENTORY_PLUGIN_EXTS": ".yaml, .yml, .json, .winrm, .networking",
    "ANSIBLE_LIBRARY": f"{WORK}/test/support/integration/plugins/modules",
    "ANSIBLE_FORCE_HANDLERS": "true",
    "ANSIBLE_PYTHON_INTERPRETER": "/not/set/by/the/inventory",
    "ANSIBLE_PYTHON_MODULE_RLIMIT_NOFILE": "1024",
    "ANSIBLE_HOST_PATTERN_MISMATCH": "error",
    "ANSIBLE_DISPLAY_TRACEBACK": "never",
    "ANSIBLE_TEST_PYTHON_INTERPRETER": PYTHON,
    "ANSIBLE_TEST_ANSIBLE_VERSION": VERSION,
} | {f"ANSIBLE_{name}": "false" for name in ("FORCE_COLOR", "DEPRECATION_WARNINGS", "HOST_KEY_CHECKING")}
ENV |= {name: value for name, value in os.environ.items() if name.startswith("CHURTEN_")}

# Makes a bare host look like the one that ansible-test prepares.
PRELUDE = f"""ln -s /opt/python/lib/libpython3* /usr/lib/; cd /usr/local/bin
printf '#!/bin/sh\\nexec {PYTHON} "$@"\\n' >python3; ln -s python3 python; sed 's/ "/ -m pip&/' python3 >pip
cp /opt/sdist/test/lib/ansible_test/_util/target/injector/* .; sed -i '1i#!/usr/bin/env python' python.py
mkdir -p {WORK}/lib {SUITE}/targets; ln -s /opt/python/lib/python3.*/site-packages/ansible {WORK}/lib
ln -s /opt/sdist/test/{{lib,support}} {WORK}/test; ln -s {ORIGINALS}/* {SUITE}/targets; touch $ANSIBLE_CONFIG
chmod +x pip python*; export ANSIBLE_TEST_PYTHON_VERSION=$(basename /opt/python/lib/python3.* | cut -c7-)"""

SSHD = """ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519; cp ~/.ssh/id_ed25519.pub ~/.ssh/authorized_keys
mkdir -p /run/sshd; /usr/sbin/sshd; ssh -o StrictHostKeyChecking=accept-new -q localhost true"""


def find_python() -> Path:
    """A Python >= 3.13 with a prefix of its own, which can be mounted in a host."""
    pyenv = Path(os.getenv("PYENV_ROOT") or Path.home() / ".pyenv")
    probe = "import sys; assert sys.version_info >= (3, 13) and sys.base_prefix != '/usr'"
    for folder in [*map(Path, os.get_exec_path()), *sorted(pyenv.glob("versions/3.*/bin"))]:
        for python in sorted(folder.glob("python3.[1-9][0-9]")):
            if subprocess.run([python, "-c", probe], capture_output=True, check=False).returncode == 0:
                return python
    sys.exit("conformance: needs a Python >= 3.13 outside /usr, on PATH or in pyenv")


def prepare() -> list[str]:
    """Fetch whatever is missing; return the mounts that every host gets."""
    ready, wanted = STATE / "ready", " ".join([VERSION, *WHEELS, *DEBS])
    if not ready.exists() or ready.read_text() != wanted:
        pip: list[str | Path] = [VENV / "bin/python", "-m", "pip", "-q"]
        commands: list[list[str | Path]] = [
            [find_python(), "-m", "venv", "--clear", VENV],
            [*pip, "install", f"ansible-core=={VERSION}", *WHEELS],
            [*pip, "download", "--no-deps", "--no-binary=ansible-core", "-d", STATE, f"ansible-core=={VERSION}"],
            ["tar", "-C", STATE, "--no-same-owner", "-xf", f"{SDIST}.tar.gz"],
            [TESTHOST, "image"],
            [TESTHOST, "stock", *DEBS],
        ]
        for command in commands:
            subprocess.run(command, check=True, stdout=sys.stderr)
        ready.write_text(wanted)
    prefix, site = (VENV / "bin/python").resolve().parents[1], next(VENV.glob("lib/*/site-packages"))
    return [f"{SDIST}:/opt/sdist", f"{prefix}:/opt/python", f"{site}:/opt/python/{site.relative_to(VENV)}"]


def steps(target: str) -> list[str]:
    """Shell commands that run a target's setup targets and then the target."""
    source, folder = TARGETS / target, f"{SUITE}/targets/{target}"
    aliases = re.sub("#.*", "", (source / "aliases").read_text()).split() if (source / "aliases").exists() else []
    lines = [line for alias in aliases if alias.startswith("setup/") for line in steps(alias.split("/")[2])]
    lines += [SSHD] * ("needs/ssh" in aliases) + ["apt-get -qq update"] * ("destructive" in aliases)
    lines += [f"if grep -rqs en_US {ORIGINALS}/{target}; then localedef -i en_US -f UTF-8 en_US.UTF-8; fi"]
    env = dict(alias.split("/", 3)[2:] for alias in aliases if alias.startswith("env/set/"))
    needed = [target, *(alias.split("/")[2] for alias in aliases if alias.startswith("needs/target/"))]
    lines += [f"cd {SUITE}/targets; rm -r {name}; cp -r {ORIGINALS}/{name} ." for name in needed]
    if roots := [name for name in needed if (TARGETS / name / "ansible_collections/ansible_test").is_dir()]:
        env["ANSIBLE_COLLECTIONS_PATH"] = ":".join(f"{SUITE}/targets/{name}" for name in roots)
    host = {"ansible_connection": "local", "ansible_pipelining": "yes", "ansible_python_interpreter": PYTHON}
    if "needs/ssh" in aliases and "context/controller" not in aliases:
        host |= {"ansible_connection": "ssh", "ansible_host": "localhost", "ansible_port": "22", "ansible_user": "root"}
    files: dict[str, object] = {"inventory": {"testgroup": {"hosts": {"testhost": host}}}}
    command = ["./runme.sh"]
    if not (source / "runme.sh").exists():
        folder, command = SUITE, ["ansible-playbook", f"{target}.yml", "-i", "inventory"]
        env["ANSIBLE_ROLES_PATH"] = f"{SUITE}/targets"
        files[command[1]] = [
            {
                "hosts": "testhost",
                "gather_facts": "gather_facts/no" not in aliases,
                "vars": {"output_dir": ENV["OUTPUT_DIR"]},
                "roles": [target],
            }
        ]
    lines += [f"echo {shlex.quote(json.dumps(data, indent=4))} >{SUITE}/{name}" for name, data in files.items()]
    settings = [f"{name}={value}" for name, value in (env | {"ANSIBLE_PLAYBOOK_DIR": folder}).items()]
    return [*lines, f"rm -rf $OUTPUT_DIR; mkdir $OUTPUT_DIR; cd {folder}", shlex.join(["env", *settings, *command])]
