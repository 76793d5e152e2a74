"""Imports ansible-core once, forks the main process from that, and sees to it that nothing outlives the controller."""

from __future__ import annotations

import atexit
import gc
import os
import signal
import socket
from typing import NoReturn

from . import children

# The main process must have time to end its own workers.
GRACE_SECONDS = children.GRACE_SECONDS + 1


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
    while descriptors := socket.recv_fds(control, 1, 2)[1]:
        if children.fork() == 0:
            try:
                control.close()
                signal.signal(signal.SIGINT, signal.default_int_handler)
                calls.be_main(*(socket.socket(fileno=descriptor) for descriptor in descriptors))
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)
    atexit._run_exitfuncs()
    os.closerange(1, 3)
    children.outlive(GRACE_SECONDS)
    os._exit(0)
