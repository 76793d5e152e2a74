"""What the tests share: a way to run either engine, and an sshd on loopback. `lab/` has the test hosts."""

from .engine import LOCALHOST, Engine, Run, wait_until
from .sshd import Sshd

__all__ = ["LOCALHOST", "Engine", "Run", "Sshd", "wait_until"]
