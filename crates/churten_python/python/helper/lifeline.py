"""Ties the processes that hold connections to network devices to the play that opened them.

They are forked by workers, so the main process cannot wait for them. It keeps one end of a pair of sockets instead, and
they all inherit the other. When its end falls silent they log out, and when theirs closes the last one has gone.
"""

from __future__ import annotations

import contextlib
import socket

# How long a device gets to answer the logout.
LOGOUT_SECONDS = 5

_ends: list[socket.socket] = []


def begin() -> None:
    _ends[:] = socket.socketpair()


def begin_worker() -> None:
    _ends[0].close()


def wait_for_end() -> None:
    """Returns when the play or the run is over."""
    with contextlib.suppress(OSError):
        _ends[1].recv(1)


def end() -> None:
    ours, theirs = _ends
    theirs.close()
    with ours, contextlib.suppress(OSError):
        ours.shutdown(socket.SHUT_WR)
        ours.settimeout(LOGOUT_SECONDS + 1)
        ours.recv(1)
    begin()
