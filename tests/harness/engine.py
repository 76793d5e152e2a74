"""Running churten or the oracle as a user would, in a scratch directory and with a home of its own."""

import os
import re
import signal
import subprocess
import tempfile
import textwrap
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from recap import parse_recap

LOCALHOST = "localhost ansible_connection=local\n"
LIMIT_SECONDS = 120
# Exit statuses.
FAILED, UNREACHABLE, INTERRUPTED = 2, 4, 99

Environment = Mapping[str, str | Path] | None


def wait_until(condition: Callable[[], object], what: str, seconds: float = 30) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.02)


@dataclass(frozen=True)
class Run:
    code: int
    stdout: str
    stderr: str
    peak_mib: float

    @property
    def output(self) -> str:
        return self.stdout + self.stderr

    @property
    def recap(self) -> dict[str, dict[str, int]]:
        return parse_recap(self.stdout)

    def expect(self, code: int = 0, *phrases: str) -> "Run":
        """Assert the exit status, and that each phrase is in the output."""
        assert self.code == code, f"exit status {self.code}, not {code}:\n{self.output[-6000:]}"
        for phrase in phrases:
            assert phrase in self.output, f"`{phrase}` is not in:\n{self.output[-6000:]}"
        return self


@dataclass(frozen=True)
class Running:
    """Output goes to files, since ansible-core refuses pipes that do not block."""

    process: subprocess.Popen[bytes]
    stdout: IO[bytes]
    stderr: IO[bytes]

    def signal(self, number: int) -> None:
        """Signal the whole process group, as a terminal does."""
        os.killpg(self.process.pid, number)

    def finish(self, seconds: float = LIMIT_SECONDS) -> Run:
        started, peak_mib = time.monotonic(), 0.0
        while not (ended := os.wait4(self.process.pid, os.WNOHANG))[0]:
            peak_mib = max(peak_mib, _peak_mib_so_far(self.process.pid))
            waited = time.monotonic() - started
            if waited > seconds:
                self.signal(signal.SIGKILL)
            time.sleep(0.002 if waited < 2 else 0.02)
        self.process.returncode = os.waitstatus_to_exitcode(ended[1])
        # The final count misses no last moment, but it starts at the parent's peak, so it says nothing below that.
        if (final_mib := ended[2].ru_maxrss / 1024) > _peak_mib_so_far(os.getpid()) + 1:
            peak_mib = final_mib
        return Run(self.process.returncode, _text(self.stdout), _text(self.stderr), peak_mib)


def _peak_mib_so_far(pid: int) -> float:
    """The most that a process has held since it started its program, or 0 once it has ended."""
    found = re.search(rb"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_bytes())
    return int(found[1]) / 1024 if found else 0


def _text(file: IO[bytes]) -> str:
    with file:
        file.seek(0)
        return file.read().decode(errors="replace")


@dataclass(frozen=True)
class Engine:
    """`program` takes `run`'s arguments; `playbook_command` takes those of ansible-playbook."""

    program: Path
    playbook_command: Sequence[str | Path]
    directory: Path
    environment: Mapping[str, str]

    def write(self, name: str, content: str, mode: int = 0o644) -> Path:
        """Put a file, dedented, in the scratch directory."""
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(content).lstrip("\n"))
        path.chmod(mode)
        return path

    def start(self, *argv: str | Path, env: Environment = None, cwd: Path | None = None) -> Running:
        stdout, stderr = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
        process = subprocess.Popen(
            argv,
            cwd=cwd or self.directory,
            env={**self.environment, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        return Running(process, stdout, stderr)

    def run(self, *arguments: str | Path, env: Environment = None, cwd: Path | None = None) -> Run:
        return self.start(self.program, *arguments, env=env, cwd=cwd).finish()

    def playbook(self, *arguments: str | Path, env: Environment = None, cwd: Path | None = None) -> Run:
        return self.start(*self.playbook_command, *arguments, env=env, cwd=cwd).finish()

    def command_for(self, tasks: str, inventory: str) -> list[str | Path]:
        play = "- hosts: all\n  gather_facts: false\n  tasks:\n" + textwrap.indent(textwrap.dedent(tasks), "    ")
        return [*self.playbook_command, "-i", self.write("inventory", inventory), self.write("play.yml", play)]

    def start_tasks(self, tasks: str, inventory: str = LOCALHOST, *flags: str, env: Environment = None) -> Running:
        """Start a play of `tasks`, given as YAML, on every host of an INI inventory."""
        return self.start(*self.command_for(tasks, inventory), *flags, env=env)

    def tasks(self, tasks: str, inventory: str = LOCALHOST, *flags: str, env: Environment = None) -> Run:
        return self.start_tasks(tasks, inventory, *flags, env=env).finish()
