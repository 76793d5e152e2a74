"""What the tests share: running either engine, and servers on loopback. `lab/` has the test hosts."""

from .case import CASES, run_case
from .engine import FAILED, INTERRUPTED, LOCALHOST, UNREACHABLE, Engine, Run, wait_until
from .galaxy import Galaxy
from .server import serving
from .sshd import Sshd

__all__ = [
    "CASES",
    "FAILED",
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
