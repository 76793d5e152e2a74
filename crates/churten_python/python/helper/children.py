"""The processes that this one has forked. Each leads a session, in which are the programs that its plugins start."""

from __future__ import annotations

import atexit
import contextlib
import os
import signal
import time
import warnings

GRACE_SECONDS = 2

_running: list[int] = []


def fork() -> int:
    _running[:] = [pid for pid in _running if not _has_ended(pid)]
    with warnings.catch_warnings():
        # Callbacks may have threads, as they may when Ansible forks.
        warnings.simplefilter("ignore", DeprecationWarning)
        pid = os.fork()
    if pid:
        _running.append(pid)
    else:
        _running.clear()
        atexit._clear()
        os.setsid()
    return pid


def fork_detached() -> int:
    """A child that may outlive this process, and must see to its own end."""
    pid = fork()
    if pid:
        _running.remove(pid)
    return pid


def outlive(seconds: float = GRACE_SECONDS) -> None:
    """Idle children end by themselves, once they have closed what their plugins left open. The rest are killed."""
    deadline = time.monotonic() + seconds
    for pid in _running:
        while not _has_ended(pid):
            if time.monotonic() > deadline:
                with contextlib.suppress(OSError):
                    os.killpg(pid, signal.SIGKILL)
            time.sleep(0.01)


def _has_ended(pid: int) -> bool:
    try:
        return os.waitpid(pid, os.WNOHANG)[0] != 0
    except ChildProcessError:
        return True
