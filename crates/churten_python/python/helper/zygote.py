"""Imports ansible-core once, then forks a helper for each socket that the controller passes to it."""

from __future__ import annotations

import atexit
import contextlib
import gc
import os
import signal
import socket
import time
from typing import NoReturn

GRACE_SECONDS = 2


def main(greeting: bytes) -> NoReturn:
    # The controller decides what an interrupt means, and this process ends when the controller does.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    gc.disable()
    from . import calls

    gc.freeze()
    gc.enable()
    control.sendall(greeting)
    helpers = []
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        pid = os.fork()
        if pid == 0:
            control.close()
            os.setsid()
            signal.signal(signal.SIGINT, signal.default_int_handler)
            atexit._clear()
            try:
                calls.serve(socket.socket(fileno=descriptors[0]))
            finally:
                os._exit(0)
        os.close(descriptors[0])
        helpers.append(pid)
    atexit._run_exitfuncs()
    _outlive(helpers)
    os._exit(0)


def _outlive(helpers: list[int]) -> None:
    """Idle helpers end by themselves, once they have closed what their plugins left open. The rest are killed."""
    os.closerange(1, 3)
    deadline = time.monotonic() + GRACE_SECONDS
    for pid in helpers:
        while not os.waitpid(pid, os.WNOHANG)[0]:
            if time.monotonic() > deadline:
                with contextlib.suppress(OSError):
                    os.killpg(pid, signal.SIGKILL)
            time.sleep(0.01)
