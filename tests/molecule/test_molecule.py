"""The real `molecule test`, with its default driver and sequence, calling churten through its links."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import Engine, Galaxy
from hosts import KEY, Host

PACKAGES = ["molecule==26.11.0", "ansible-core==2.22.0"]
STEPS = "dependency syntax create prepare converge idempotence side_effect verify cleanup destroy"

pytestmark = pytest.mark.skipif(not os.getenv("SLOW"), reason="Molecule is slow to install; set SLOW=1")


@pytest.fixture
def molecule_bin(tmp_path: Path) -> Path:
    """A venv with Molecule, whose own ansible-* commands are removed so that only the links can answer."""
    directory = tmp_path / "venv/bin"
    subprocess.run([sys.executable, "-m", "venv", directory.parent], check=True)
    subprocess.run([directory / "pip", "install", "--quiet", *PACKAGES], check=True)
    for command in directory.glob("ansible*"):
        command.unlink()
    return directory


def test_the_default_sequence(churten: Engine, galaxy: Galaxy, host: Host, molecule_bin: Path) -> None:
    note = "- lineinfile: {path: /etc/site/log, line: %s, create: true}"
    galaxy.add_role("acme.base", {"1.0": {"tasks/main.yml": note % "role"}})
    galaxy.add_collection("acme.tools", {"1.0.0": {"roles/mark/tasks/main.yml": note % "collection"}})
    role = shutil.copytree(Path(__file__).with_name("role"), churten.directory / "site")
    churten.run("link", "links").expect()
    env = galaxy.settings | {
        "PATH": f"{churten.directory / 'links'}:{molecule_bin}:{os.defpath}",
        "ANSIBLE_PYTHON_INTERPRETER": "auto_silent",
        "NO_COLOR": "1",
        "HOST_ADDRESS": host.address,
        "HOST_KEY": str(KEY),
    }
    run = churten.start(molecule_bin / "molecule", "test", env=env, cwd=role).finish(600)
    run.expect(0, *(f"default > {step}: Executed: Successful" for step in STEPS.split()))
    assert host.shell("cat /etc/site/log").split() == ["role", "collection", "reloaded", "disturbed", "cleaned"]
    assert host.shell("ls ~deploy/.ansible/churten").startswith("agent-")
