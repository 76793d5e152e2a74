"""What the tests share: running either engine, and servers on loopback. `lab/` has the test hosts."""

from pathlib import Path

from .case import CASES, run_case
from .engine import FAILED, INTERRUPTED, LOCALHOST, UNREACHABLE, Engine, Run, wait_until
from .galaxy import Galaxy
from .server import serving
from .sshd import Sshd

# Scripts that prepare a test host.
FIXTURES = Path(__file__).parents[1] / "modules/fixtures"

__all__ = [
    "CASES",
    "FAILED",
    "FIXTURES",
    "INTERRUPTED",
    "LOCALHOST",
    "UNREACHABLE",
    "Engine",
    "Galaxy",
    "Run",
    "Sshd",
    "run_case",
    "serving",
    "wait_until",
]
