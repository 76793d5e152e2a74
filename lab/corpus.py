"""Other people's collections and roles, as PyPI has them, for the tests and the benchmarks."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

from hosts import TESTHOST

PACKAGES = ["ansible==15.0.0", "debops==3.3.2", "kolla-ansible==23.0.0"]
# What they install on a test host, which has no network.
DEBS = ["at", "logrotate", "libwrap0", "netbase", "postgresql", "python3-psycopg2", "python3-cryptography"]


def fetch() -> Path:
    """The packages, unpacked once beside the oracle. CORPUS names a directory that has them already."""
    directory = Path(os.getenv("CORPUS") or Path(sys.prefix, "corpus"))
    with directory.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Tests run side by side.
        if not directory.exists():
            draft = directory.with_name("corpus.new")
            install = ["install", "--quiet", "--no-deps", "--no-compile", "--upgrade", "--target", str(draft)]
            subprocess.run([sys.executable, "-m", "pip", *install, *PACKAGES], check=True)
            draft.rename(directory)
    return directory


def environment() -> dict[str, str]:
    """The settings with which either engine finds them."""
    directory = fetch()
    return {
        "ANSIBLE_COLLECTIONS_PATH": f"{directory}:{directory}/debops/_data/ansible/collections",
        "ANSIBLE_ACTION_PLUGINS": f"{directory}/share/kolla-ansible/ansible/action_plugins",
    }


def stock_test_hosts() -> None:
    subprocess.run([TESTHOST, "image"], check=True)
    subprocess.run([TESTHOST, "stock", *DEBS], check=True)
