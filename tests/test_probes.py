"""Runs every probe in `probes/<kind>/<probe>/`: a case that needs a script, a server or a test host.

A probe's executable `run` exits 0 where what its first comment says holds. It runs in a scratch copy, with $CHURTEN,
$PLAYBOOK (`ansible-playbook`, beside the other links), $PROBE_LIB (`probes/probe.sh`), $TESTHOST and $HOST_NUMBER; it
may use the next two numbers as well. With CASES_ENGINE=oracle, $PLAYBOOK is ansible-core's. A probe with a
file `slow`, which says why, runs only with SLOW=1.
"""

import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import corpus
import pytest
from conftest import require_root, require_slow
from harness import Engine
from hosts import LAB, TESTHOST, reserved_number

PROBES = Path(__file__).with_name("probes")
SCRIPTS = sorted(PROBES.glob("*/*/run"))
LIMIT_SECONDS = 300


@pytest.fixture(scope="session")
def commands(churten_binary, oracle_bin, tmp_path_factory):
    """The directory that holds `ansible-playbook`."""
    if os.getenv("CASES_ENGINE") == "oracle":
        return oracle_bin
    links = tmp_path_factory.mktemp("links")
    subprocess.run([churten_binary, "link", links], check=True, stdout=subprocess.DEVNULL)
    return links


@pytest.fixture
def reservations():
    with ExitStack() as stack:
        yield stack


@pytest.mark.parametrize("script", SCRIPTS, ids=[str(script.parent.relative_to(PROBES)) for script in SCRIPTS])
def test_probe(script: Path, churten: Engine, commands: Path, reservations: ExitStack):
    if (script.parent / "slow").exists():
        require_slow()
    settings = {
        "CHURTEN": churten.program,
        "PLAYBOOK": commands / "ansible-playbook",
        "PROBE_LIB": PROBES / "probe.sh",
        "ANSIBLE_COLLECTIONS_PATH": corpus.fetch(),
        # What a probe downloads outlasts its scratch home.
        "XDG_CACHE_HOME": os.getenv("XDG_CACHE_HOME") or Path.home() / ".cache",
    }
    if "host_up" in script.read_text() or "$TESTHOST" in script.read_text():
        require_root()
        subprocess.run([TESTHOST, "image"], check=True)
        number = reservations.enter_context(reserved_number(3))
        settings |= {"LAB": LAB, "TESTHOST": TESTHOST, "HOST_NUMBER": str(number)}
        # The interpreter of the tests' own venv is not on a test host.
        settings["ANSIBLE_PYTHON_INTERPRETER"] = "auto_silent"
    shutil.copytree(script.parent, churten.directory, symlinks=True, dirs_exist_ok=True)
    # `timeout` sends SIGTERM first, on which a probe takes its hosts down.
    running = churten.start("timeout", str(LIMIT_SECONDS), "./run", env=settings)
    running.finish(LIMIT_SECONDS + 30).expect(0)
