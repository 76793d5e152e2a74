"""A slow link, as an SSH ProxyCommand. Usage: delay.py HOST PORT MILLISECONDS_THERE_AND_BACK."""

import os
import queue
import socket
import sys
import threading
import time
from collections.abc import Callable
from functools import partial


def relay(read: Callable[[], bytes], write: Callable[[bytes], object], seconds: float) -> None:
    """Pass each piece on that long after it came, however many are on their way."""
    on_the_way: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def take() -> None:
        while piece := read():
            on_the_way.put((time.monotonic() + seconds, piece))
        on_the_way.put((0, b""))

    threading.Thread(target=take, daemon=True).start()
    for due, piece in iter(on_the_way.get, (0, b"")):
        time.sleep(max(0, due - time.monotonic()))
        write(piece)
    os._exit(0)


def main() -> None:
    host, port, milliseconds = sys.argv[1:]
    one_way = float(milliseconds) / 2000
    link = socket.create_connection((host, int(port)))
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    time.sleep(2 * one_way)  # TCP's own handshake.
    threading.Thread(target=relay, args=(partial(os.read, 0, 1 << 16), link.sendall, one_way), daemon=True).start()
    relay(partial(link.recv, 1 << 16), partial(os.write, 1), one_way)


if __name__ == "__main__":
    main()
