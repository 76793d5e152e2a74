"""Running a command as a person would, in a pseudo-terminal."""

import os
import re
import select
import subprocess
import termios
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .engine import LIMIT_SECONDS, Engine, Environment, wait_until

ERASE = "\r\x1b[K"


@dataclass
class Terminal:
    master: int
    is_open: bool = True
    received: bytes = b""

    @property
    def text(self) -> str:
        with suppress(OSError):  # The other side has closed.
            while self.is_open and select.select([self.master], [], [], 0)[0]:
                self.received += os.read(self.master, 65536)
        return self.received.decode(errors="replace")

    @property
    def rows(self) -> list[str]:
        """What a person sees."""
        return [row.rpartition(ERASE)[2] for row in self.text.split("\r\n")]

    def press(self, keys: str) -> None:
        os.write(self.master, keys.encode())

    def wait_for(self, phrase: str) -> None:
        wait_until(lambda: phrase in self.text, f"`{phrase}` is shown")

    def wait_for_last_row(self, pattern: str) -> None:
        wait_until(lambda: re.search(pattern, self.rows[-1]), f"the last row matches {pattern}")


@contextmanager
def at_a_terminal(
    engine: Engine,
    argv: Sequence[str | Path],
    *,
    columns: int = 100,
    code: int = 0,
    env: Environment = None,
    answers: Mapping[str, str] | None = None,
) -> Iterator[Terminal]:
    """After the body, wait for the exit status `code`, and type an answer whenever the screen ends with its question."""
    master, slave = os.openpty()
    termios.tcsetwinsize(slave, (24, columns))
    process = subprocess.Popen(
        ["setsid", "--ctty", *argv],
        cwd=engine.directory,
        env={**engine.environment, **(env or {})},
        stdin=slave,
        stdout=slave,
        stderr=slave,
    )
    os.close(slave)
    terminal, seen = Terminal(master), ""

    def answer_until_ended() -> bool:
        nonlocal seen
        has_ended = process.poll() is not None  # Before reading, so that no last output is missed.
        before, seen = seen, terminal.text
        for question, answer in (answers or {}).items():
            if seen != before and seen.endswith(question):
                terminal.press(f"{answer}\n")
        return has_ended

    try:
        yield terminal
        wait_until(answer_until_ended, "the run ends", LIMIT_SECONDS)
        assert process.returncode == code, seen
    finally:
        process.kill()
        process.wait()
        terminal.is_open = False
        os.close(master)


def screen_of(engine: Engine, tasks: str, inventory: str, *flags: str, answers: Mapping[str, str] | None = None) -> str:
    """What a play that must succeed sends to its terminal."""
    with at_a_terminal(engine, [*engine.command_for(tasks, inventory), *flags], answers=answers) as terminal:
        pass
    return terminal.text
