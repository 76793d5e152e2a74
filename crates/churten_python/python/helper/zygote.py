"""Imports ansible-core once, then forks a helper for each socket that the controller passes to it."""

from __future__ import annotations

import atexit
import contextlib
import gc
import os
import signal
import socket
from typing import NoReturn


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
    # Helpers are never reaped before this, so none of these numbers can be another process's.
    for pid in helpers:
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)
    atexit._run_exitfuncs()
    os._exit(0)
