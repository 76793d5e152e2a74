"""A server on the loopback address. A path that has no fixed reply gets its request back as JSON."""

import json
import os
import socketserver
import ssl
import threading


def reply(status, *headers, body=b""):
    lines = [f"HTTP/1.1 {status} Status", *headers, f"Content-Length: {len(body)}", "", ""]
    return "\r\n".join(lines).encode() + body


def secured(name, ciphers=None, curve=None, asks_client=False, asks_later=False):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{name}.pem", f"{name}.key")
    if ciphers:
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(ciphers)
    if curve:
        context.set_ecdh_curve(curve)
    if asks_client:
        context.load_verify_locations("ca.pem")
        context.verify_mode = ssl.CERT_REQUIRED
        context.post_handshake_auth = asks_later
    return context


REPLIES = {}
SERVERS = {name: secured(name) for name in ("good", "too_long", "unfit_issuer", "for_clients", "localhost")}


def answer(connection):
    stream = connection.makefile("rb")
    method, path, _ = stream.readline().decode().split(" ")
    lines = iter(lambda: stream.readline().decode().strip(), "")
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    body = stream.read(int(headers.get("content-length", 0)))
    seen = {"method": method, "path": path, "headers": headers, "body": body.decode()}
    echo = reply(200, "Content-Type: application/json", body=json.dumps(seen).encode())
    connection.sendall(REPLIES.get(path, echo))


class Handler(socketserver.BaseRequestHandler):
    def handle(self):
        try:
            context = self.server.context
            answer(context.wrap_socket(self.request, server_side=True) if context else self.request)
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
