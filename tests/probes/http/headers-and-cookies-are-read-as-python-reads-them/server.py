"""A server on the loopback address. A path that has no fixed reply gets its request back as JSON."""

import json
import os
import socketserver
import threading


def reply(status, *headers, body=b""):
    lines = [f"HTTP/1.1 {status} Status", *headers, f"Content-Length: {len(body)}", "", ""]
    return "\r\n".join(lines).encode() + body


CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
REPLIES = {
    "/jar": reply(
        200,
        'Set-Cookie: b="x y"; Path=/',
        "Set-Cookie: deep=1; Path=/jar/deep",
        "Set-Cookie: a=1; Path=/",
        "Set-Cookie: bare",
        "Set-Cookie: gone=1; Path=/",
        "Set-Cookie: old=1; Expires=Thu, 01-Jan-1970 00:00:10 GMT",
        "Set-Cookie: older=1; expires=Thu, 01 Jan 1970 00:00:00 UTC",
        "Set-Cookie: kept=1; Path=/; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:01 GMT",
        "Set-Cookie: foreign=1; Domain=example.test",
    ),
    "/a/b/start": reply(302, "Set-Cookie: wide=1; Path=/", "Set-Cookie: near=2", "Location: next?x=1#part"),
    "/login": reply(302, "Set-Cookie: theme=dark", "Set-Cookie: session=42", "Location: /home"),
    "/query?a=1": reply(302, "Location: ?b=2"),
    "/spaced": reply(302, "Location: /a page/caf\u00e9"),
    "/scheme": reply(302, "Location: http:next"),
    "/guarded": reply(401, 'WWW-Authenticate: Basic realm="a, Digest b", charset="UTF-8"'),
    "/chunks": CHUNKED + b"".join(b"%x;note=%s\r\n%s\r\n" % (n, b"n" * 30, b"x" * n) for n in (1, 70000, 5)) + b"0\r\n",
    "/cut": CHUNKED + b"2\r\nup\r\n",
    "/until-closed": b"HTTP/1.0 200 OK\r\nContent-Length: many\r\n\r\nall of it",
    "/named": reply(200, "Content-Disposition: attachment; filename*=UTF-8''other.txt; filename=\"a;b.txt\""),
}
SERVERS = {"plain": None}


def answer(connection):
    stream = connection.makefile("rb")
    method, path, _ = stream.readline().decode().split(" ")
    lines = iter(lambda: stream.readline().decode().strip(), "")
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    body = stream.read(int(headers.get("content-length", 0)))
    while "transfer-encoding" in headers and (size := int(stream.readline(), 16)):
        body += stream.read(size + 2)[:size]
    if "authorization" in headers:
        path = "/inside"
    seen = {"method": method, "path": path, "headers": headers, "body": body.decode()}
    echo = reply(200, "Content-Type: application/json", body=json.dumps(seen).encode())
    connection.sendall(REPLIES.get(path, echo))


class Handler(socketserver.BaseRequestHandler):
    def handle(self):
        try:
            answer(self.request)
        except (OSError, ValueError):
            pass


ports = {}
for name, context in SERVERS.items():
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.context, ports[name] = context, server.server_address[1]
    threading.Thread(target=server.serve_forever).start()
with open("ports.tmp", "w") as file:
    json.dump(ports, file)
os.rename("ports.tmp", "ports.json")
