"""Throwaway hosts (see `testhost`), for the tests and the benchmarks."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

TESTHOST = Path(__file__).resolve().with_name("testhost")
LAB = Path(os.getenv("LAB") or Path(os.getenv("XDG_CACHE_HOME") or Path.home() / ".cache", "testhost"))
KEY = LAB / "key"

# Hosts come and go with one address, and the user's own SSH settings must not matter.
SSH_OPTIONS = "-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR"


@dataclass(frozen=True)
class Host:
    """Debian with systemd and sshd, and a user `deploy` who may use sudo without a password."""

    number: int

    @property
    def name(self) -> str:
        return f"h{self.number}"

    @property
    def address(self) -> str:
        return f"10.231.{self.number}.2"

    def inventory(self, name: str | None = None, **variables: object) -> str:
        """The host's line of an INI inventory. A variable that is given as None is left out."""
        defaults = {
            "ansible_host": self.address,
            "ansible_user": "deploy",
            "ansible_ssh_private_key_file": str(KEY),
            "ansible_ssh_common_args": SSH_OPTIONS,
            "ansible_python_interpreter": "/usr/bin/python3",
        }
        return inventory_line(name or self.name, defaults | variables)

    def shell(self, script: str, *, check: bool = True, stdin: str = "") -> str:
        """Run a script as root, without SSH, and return what it printed."""
        argv = [str(TESTHOST), "enter", str(self.number), "sh", "-ec", script]
        done = subprocess.run(argv, input=stdin, capture_output=True, text=True, timeout=300, check=False)
        if check and done.returncode:
            raise RuntimeError(f"`{script}` exited with {done.returncode} on {self.name}:\n{done.stdout}{done.stderr}")
        return done.stdout.strip()


def inventory_line(name: str, variables: dict[str, object]) -> str:
    return " ".join([name, *(f'{key}="{value}"' for key, value in variables.items() if value is not None)]) + "\n"


def free_number() -> int:
    """LAB_HOSTS, such as `30-79`, keeps several users of one lab apart."""
    first, last = map(int, os.getenv("LAB_HOSTS", "190-250").split("-"))
    for number in range(first, last + 1):
        if not (LAB / f"h{number}").exists():
            return number
    raise RuntimeError(f"hosts {first} to {last} are all up; stop some with `lab/testhost down N`")


@contextmanager
def booted(*options: str) -> Iterator[Host]:
    """A fresh host, discarded afterwards. `options` are those of `testhost up`."""
    subprocess.run([TESTHOST, "image"], check=True)
    number = free_number()
    try:
        subprocess.run([TESTHOST, "up", str(number), *options], stdout=subprocess.DEVNULL, check=True)
        yield Host(number)
    finally:
        subprocess.run([TESTHOST, "down", str(number)], check=False)


def stop_control_masters(folder: Path) -> None:
    """Close the SSH connections that outlive a run, given the folder of their sockets."""
    for socket in folder.glob("*"):
        subprocess.run(["ssh", "-F", "/dev/null", "-S", socket, "-O", "exit", "host"], capture_output=True, check=False)
