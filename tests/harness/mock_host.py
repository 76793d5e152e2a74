"""Stands in for `ssh`, and plays a host whose agent answers every request with the frame in a file.

Usage: mock_host.py FILE [--repeat] [--bare]. The frame is sent with the id of the request; with --repeat, over and over;
with --bare, not in packets.
"""

import re
import struct
import sys
from pathlib import Path

HEADER = struct.Struct("<BIII")  # Kind, lane, id, size.
REQUEST, PING, PONG, DATA, REPLY = 0xE0, 0xE5, 0xE6, 0xE7, 0xEC
# The fields after the values, each of which is one byte when it is empty.
REST_OF_REPLY = 9
PACKET_MAGIC, PACKET_SIZE = b"\xff\xc0\xf5\xc1\xfe\xf8", 4088


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def tokens(value: object) -> bytes:
    """A value as `churten_protocol::value` encodes it."""
    match value:
        case bool():
            return bytes([1, value])
        case int():
            return b"\x02" + varint(value * 2)
        case str():
            return b"\x05" + varint(len(value.encode())) + value.encode()
        case list():
            return b"\x08" + varint(len(value)) + b"".join(map(tokens, value))
        case dict():
            return b"\x09" + varint(len(value)) + b"".join(tokens(key) + tokens(value[key]) for key in value)
    return b"\x00"


def frame(kind: int, payload: bytes, claimed_size: int | None = None) -> bytes:
    return HEADER.pack(kind, 0, 0, len(payload) if claimed_size is None else claimed_size) + payload


def result(encoded_map: bytes) -> bytes:
    """The frame of a module's result."""
    return frame(REPLY, b"\x00\x00" + encoded_map + bytes(REST_OF_REPLY))


def in_packets(content: bytes) -> bytes:
    pieces = (content[start : start + PACKET_SIZE] for start in range(0, len(content), PACKET_SIZE))
    return b"".join(PACKET_MAGIC + struct.pack("<H", len(piece)) + piece for piece in pieces)


def serve() -> None:
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    script = b""
    while not script.count(b"{") == script.count(b"}") > 0:
        script += source.readline() or sys.exit()
    sink.write(re.findall(rb"marker=(\w+)", script)[0] + b":ready elsewhere\n")
    sink.flush()
    answer = Path(sys.argv[1]).read_bytes()
    while header := source.read(HEADER.size):
        kind, _, request, size = HEADER.unpack(header)
        source.read(size)
        if kind == PING:
            sink.write(in_packets(HEADER.pack(PONG, 0, request, 0)))
            sink.flush()
        while kind == REQUEST:
            addressed = answer[:5] + struct.pack("<I", request) + answer[9:]
            sink.write(addressed if "--bare" in sys.argv else in_packets(addressed))
            sink.flush()
            if "--repeat" not in sys.argv:
                break


if __name__ == "__main__":
    serve()
