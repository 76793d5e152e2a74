"""Throwaway hosts (see `testhost`), for the tests and the benchmarks."""

import fcntl
import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

TESTHOST = Path(__file__).resolve().with_name("testhost")
LAB = Path(os.getenv("LAB") or Path(os.getenv("XDG_CACHE_HOME") or Path.home() / ".cache", "testhost"))
KEY = LAB / "key"

# Hosts come and go with one address, and the user's own SSH settings must not matter.
SSH_OPTIONS = "-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR"

# With the path of `qemu-aarch64-static` here, each host asks for the arm64 agent and runs it in that emulator.
EMULATOR = os.getenv("LAB_ARM64_EMULATOR")
# The two strings are what arm64's executables start with, and the bits of it that count.
EMULATE = r"""
mkdir /run/binfmt
mount -t binfmt_misc binfmt_misc /run/binfmt
magic='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
printf %s ":arm64:M::$magic:$mask:/mnt/emulator:F" >/run/binfmt/register
printf '%s\n' '#!/bin/sh' '[ "$*" = -sm ] && echo Linux aarch64 || /bin/uname "$@"' >/usr/local/bin/uname
chmod 755 /usr/local/bin/uname
"""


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


@contextmanager
def reserved_number(count: int = 1, numbers: str | None = None) -> Iterator[int]:
    """The first of `count` numbers in a row that no other process will be given until the block ends.

    `numbers` or else LAB_HOSTS, such as `30-79`, is the range to choose from.
    """
    first, last = map(int, (numbers or os.getenv("LAB_HOSTS") or "190-250").split("-"))
    (LAB / "locks").mkdir(parents=True, exist_ok=True)
    for start in range(first, last + 2 - count):
        with ExitStack() as locks:
            if all(reserve(number, locks) for number in range(start, start + count)):
                yield start
                return
    raise RuntimeError(f"hosts {first} to {last} are all up; stop some with `lab/testhost down N`")


def reserve(number: int, locks: ExitStack) -> bool:
    lock = locks.enter_context((LAB / "locks" / str(number)).open("w"))
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return not (LAB / f"h{number}").exists()


@contextmanager
def booted(*options: str, numbers: str | None = None) -> Iterator[Host]:
    """A fresh host, discarded afterwards. `options` are those of `testhost up`."""
    subprocess.run([TESTHOST, "image"], check=True)
    if EMULATOR:
        options += (f"--bind-ro={EMULATOR}:/mnt/emulator",)
    with reserved_number(numbers=numbers) as number:
        try:
            subprocess.run([TESTHOST, "up", str(number), *options], stdout=subprocess.DEVNULL, check=True)
            if EMULATOR:
                Host(number).shell(EMULATE)
            yield Host(number)
        finally:
            subprocess.run([TESTHOST, "down", str(number)], check=False)


def stop_control_masters(directory: Path) -> None:
    """Close the SSH connections that outlive a run, given the directory of their sockets."""
    for socket in directory.glob("*"):
        subprocess.run(["ssh", "-F", "/dev/null", "-S", socket, "-O", "exit", "host"], capture_output=True, check=False)
