"""However a body is cut into chunks and packets, it arrives whole; and one that is cut short is never taken as whole."""

import random
import socket
import socketserver
from contextlib import suppress

import pytest
from harness import serving

SEEDS = range(20)


def body_of(seed):
    chance = random.Random(seed)
    return "".join(chance.choices("0a\r\n;", k=chance.choice([1, 50, 3000]))).encode()


class Site(socketserver.StreamRequestHandler):
    """`/SEED/whole` or `/SEED/cut`."""

    def handle(self):
        _, seed, kind = self.rfile.readline().split()[1].decode().split("/")
        while self.rfile.readline().strip():
            pass
        chance, rest, chunks = random.Random(seed), body_of(int(seed)), b""
        while rest:
            size = chance.randint(1, len(rest))
            ending = chance.choice([b"\r\n", b"\n", b" ;a=b\r\n"])
            chunks += b"%X%s%s\r\n" % (size, ending, rest[:size])
            rest = rest[size:]
        chunks = chunks + b"0\r\n\r\n" if kind == "whole" else chunks[: chance.randint(0, len(chunks))]
        reply = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(ConnectionError):
            while reply:
                size = chance.choice([1, 2, 7, 500])
                self.wfile.write(reply[:size])
                reply = reply[size:]


@pytest.fixture(scope="module")
def site():
    with serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Site)) as url:
        yield url


@pytest.mark.parametrize("kind", ["whole", "cut"])
def test_chunks(churten, site, tmp_path, kind):
    tasks = f"""
    - get_url: {{url: '{site}/{{{{ item }}}}/{kind}', dest: '{tmp_path}/body{{{{ item }}}}', use_proxy: false}}
      loop: {list(SEEDS)}
    """
    churten.tasks(tasks).expect(0 if kind == "whole" else 2)
    saved = {path.name: path.read_bytes() for path in tmp_path.glob("body*")}
    assert saved == {f"body{seed}": body_of(seed) for seed in SEEDS if kind == "whole"}
