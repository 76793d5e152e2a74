"""What the tests share: running either engine, and an sshd and a Galaxy on loopback. `lab/` has the test hosts."""

from .engine import LOCALHOST, Engine, Run, wait_until
from .galaxy import Galaxy
from .sshd import Sshd

__all__ = ["LOCALHOST", "Engine", "Galaxy", "Run", "Sshd", "wait_until"]
