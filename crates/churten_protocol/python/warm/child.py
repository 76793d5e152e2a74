"""A forked copy of the warm process, which does one job and ends as a fresh interpreter would."""

from __future__ import annotations

import atexit
import contextlib
import gc
import io
import marshal
import os
import select
import signal
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

# Closed in every child: only the server may hold the way to the controller, or to another child.
server_descriptors: set[int] = set()


class Finished(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes
    # The names of the Python modules that the child had to import.
    imported: list[str]


class Interrupted(Exception):
    """The time ran out. The child has been killed."""


class Child:
    """It is forked before its job is known, so that no task waits for the fork or for `prepare`."""

    def __init__(self, work: Callable[[dict[str, Any]], None], prepare: Callable[[], None] = lambda: None) -> None:
        orders, self._orders = os.pipe()
        self._readers, writers = zip(os.pipe(), os.pipe(), os.pipe())
        server_descriptors.update([self._orders, *self._readers])
        gc.freeze()
        self.pid = os.fork()
        if self.pid == 0:
            _be_child(work, prepare, orders, writers)
        _close(orders, *writers)

    def begin(self, job: dict[str, Any]) -> None:
        server_descriptors.discard(self._orders)
        with os.fdopen(self._orders, "wb") as orders:
            orders.write(marshal.dumps(job))

    def is_alive(self) -> bool:
        return not select.select(self._readers, [], [], 0)[0]

    def discard(self) -> None:
        _close(self._orders, *self._readers)

    def finish(self, seconds: float | None = None) -> Finished:
        """Wait for the outcome. The child is killed after `seconds`, or when this process is told to end.

        It is not killed when the controller goes away, since it may be in the middle of installing a package.
        """
        try:
            stdout, stderr, report = _drain(self._readers, seconds)
            # One that has reported need not be waited for while the kernel takes it apart.
            status, *imported = report.decode().split() or [str(self._wait())]
        except BaseException:
            with contextlib.suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
            raise
        finally:
            _close(*self._readers)
        return Finished(int(status), stdout, stderr, imported)

    def _wait(self) -> int:
        _, status = os.waitpid(self.pid, 0)
        return 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def reap() -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _close(*descriptors: int) -> None:
    server_descriptors.difference_update(descriptors)
    for descriptor in descriptors:
        os.close(descriptor)


def _drain(readers: tuple[int, ...], seconds: float | None) -> list[bytes]:
    """Read until the first two pipes close. A daemon that the module forked may keep the third for ever."""
    deadline = None if seconds is None else time.monotonic() + seconds
    chunks: dict[int, list[bytes]] = {reader: [] for reader in readers}
    waiting = [*readers]
    while readers[0] in waiting or readers[1] in waiting:
        ready, _, _ = select.select(waiting, [], [], deadline and max(0.0, deadline - time.monotonic()))
        if not ready or (deadline and time.monotonic() > deadline):
            raise Interrupted
        for reader in ready:
            chunk = os.read(reader, 1 << 16)
            chunks[reader].append(chunk)
            if not chunk:
                waiting.remove(reader)
    return [b"".join(chunks[reader]) for reader in readers]


def _be_child(
    work: Callable[[dict[str, Any]], None], prepare: Callable[[], None], orders: int, writers: tuple[int, ...]
) -> NoReturn:
    status = 1
    try:
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(writers[0], 1)
        os.dup2(writers[1], 2)
        _close(*writers[:2], *server_descriptors)
        prepare()
        with os.fdopen(orders, "rb") as stream:
            job = marshal.loads(stream.read())
        pid, known = os.getpid(), len(sys.modules)
        status = _exit_status(lambda: work(job))
        _shut_down()
        if os.getpid() == pid:
            os.write(writers[2], " ".join([str(status), *list(sys.modules)[known:]]).encode()[: 1 << 15])
            _close(1, 2)
    finally:
        os._exit(status)


def _exit_status(work: Callable[[], None]) -> int:
    try:
        work()
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return (request.code or 0) & 0xFF
        print(request.code, file=sys.stderr)
        return 1
    except BaseException:  # noqa: BLE001 - as the interpreter's top level does
        traceback.print_exc()
        return 1
    return 0


def _shut_down() -> None:
    """What the interpreter does at exit and a module may rely on, without tearing down the shared heap."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    # The server froze its own objects, so these are the module's alone.
    files = [
        found for found in gc.get_objects() if type(found) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
    ]
    standard: list[Any] = [sys.stdout, sys.stderr, sys.__stdout__]
    for stream in (*files, *standard):
        with contextlib.suppress(Exception):
            stream.flush()
    del files
    gc.collect()
