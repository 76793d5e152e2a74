"""ansible-core's integration targets: fetching them, and the shell commands that run one inside a test host."""

import json
import re
import shlex

from hosts import LAB
from targets import CORE_VERSION, ENVIRONMENT, PYTHON, WORK, Needs, Suite, read_table

# A recent cryptography makes the oracle print a deprecation warning, which breaks targets that compare stderr.
WHEELS = [
    "cryptography<47",
    "passlib==1.7.4",
    "pexpect==4.8.0",
    "argcomplete",
    "docutils",
    "setuptools",
    "tomli",
    "tomli-w",
]
DEBS = ["libuser", "bzip2", "debconf-utils", "equivs", "iptables", "libfaketime", "xz-utils"]

ROWS = read_table("targets.tsv")
NEEDS = {row["target"]: Needs.parse(row["needs"]) for row in ROWS}

STATE = (LAB / "conformance").resolve()
SDIST = STATE / f"ansible_core-{CORE_VERSION}"
TARGETS = SDIST / "test/integration/targets"

# Paths inside a host.
SUITE = f"{WORK}/test/integration"
ORIGINALS = "/opt/sdist/test/integration/targets"

# What ansible-test would set.
ENV = ENVIRONMENT | {
    "JUNIT_TASK_RELATIVE_PATH": WORK,
    "PAGER": "/bin/cat",
    "PYTHONPATH": f"{WORK}/lib",
    "INVENTORY_PATH": f"{SUITE}/inventory",
    "ANSIBLE_CONFIG": f"{SUITE}/integration.cfg",
    "ANSIBLE_INVENTORY_PLUGIN_EXTS": ".yaml, .yml, .json, .winrm, .networking",
    "ANSIBLE_LIBRARY": f"{WORK}/test/support/integration/plugins/modules",
    "ANSIBLE_PYTHON_INTERPRETER": "/not/set/by/the/inventory",
    "ANSIBLE_PYTHON_MODULE_RLIMIT_NOFILE": "1024",
    "ANSIBLE_DISPLAY_TRACEBACK": "never",
    "ANSIBLE_TEST_PYTHON_INTERPRETER": PYTHON,
    "ANSIBLE_TEST_ANSIBLE_VERSION": CORE_VERSION,
    "ANSIBLE_FORCE_COLOR": "false",
    "ANSIBLE_HOST_KEY_CHECKING": "false",
}

# Makes a bare host look like the one that ansible-test prepares.
PRELUDE = f"""\
cp /opt/sdist/test/lib/ansible_test/_util/target/injector/* .; sed -i '1i#!/usr/bin/env python' python.py
mkdir -p {WORK}/lib {SUITE}/targets; ln -s /opt/python/lib/python3.*/site-packages/ansible {WORK}/lib
ln -s /opt/sdist/test/{{lib,support}} {WORK}/test; ln -s {ORIGINALS}/* {SUITE}/targets; touch $ANSIBLE_CONFIG
chmod +x pip python*; export ANSIBLE_TEST_PYTHON_VERSION=$(basename /opt/python/lib/python3.* | cut -c7-)"""

SSHD = """ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519; cp ~/.ssh/id_ed25519.pub ~/.ssh/authorized_keys
mkdir -p /run/sshd; pgrep -x sshd >/dev/null || /usr/sbin/sshd; ssh -o StrictHostKeyChecking=accept-new -q localhost true"""


def fetched_suite() -> Suite:
    suite = Suite(STATE, SDIST, ENV, lambda target: "\n".join([PRELUDE, *steps(target)]), NEEDS)
    suite.fetch(WHEELS, f"ansible-core=={CORE_VERSION}", [], DEBS)
    return suite


def steps(target: str) -> list[str]:
    """Shell commands that run a target's setup targets and then the target."""
    source, directory = TARGETS / target, f"{SUITE}/targets/{target}"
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
        directory, command = SUITE, ["ansible-playbook", f"{target}.yml", "-i", "inventory"]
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
    settings = [f"{name}={value}" for name, value in (env | {"ANSIBLE_PLAYBOOK_DIR": directory}).items()]
    return [*lines, f"rm -rf $OUTPUT_DIR; mkdir $OUTPUT_DIR; cd {directory}", shlex.join(["env", *settings, *command])]
