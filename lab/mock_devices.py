"""Pretend network devices and a pretend Windows host, on loopback.

Usage: mock_devices.py KIND COUNT DIRECTORY [PWSH]

Each of COUNT devices gets a port. The ports are written to DIRECTORY/ports, and each login, command and logout is added
to DIRECTORY/log. The user is `operator`, with the password `open-sesame`. The program ends when its input does.
"""

import base64
import contextlib
import json
import queue
import re
import shlex
import socket
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

import paramiko

USER, PASSWORD, ENABLE_PASSWORD = "operator", "open-sesame", "enable-me"
BASIC_AUTHORIZATION = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
HOST_KEY = paramiko.ECDSAKey.generate()


def log(line: str) -> None:
    with open(Path(sys.argv[3], "log"), "a") as file:
        file.write(f"{line}\n")


class Login(paramiko.ServerInterface):
    def check_auth_password(self, username: str, password: str) -> Any:
        return paramiko.AUTH_SUCCESSFUL if (username, password) == (USER, PASSWORD) else paramiko.AUTH_FAILED

    def check_channel_request(self, *_: Any) -> Any:
        return paramiko.OPEN_SUCCEEDED

    def check_channel_pty_request(self, *_: Any) -> bool:
        return True

    check_channel_shell_request = check_channel_subsystem_request = check_channel_pty_request


def messages(channel: Any, ending: str) -> Iterator[str]:
    unread = ""
    while received := channel.recv(65536):
        *whole, unread = (unread + received.decode()).split(ending)
        yield from whole


def serve_ssh(session: Callable[[Any], None]) -> int:
    def admit(client: socket.socket) -> None:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        transport = paramiko.Transport(client)
        transport.add_server_key(HOST_KEY)
        transport.start_server(server=Login())
        if channel := transport.accept(60):
            log("LOGIN")
            with contextlib.suppress(OSError, EOFError):
                session(channel)
            log("LOGOUT")

    def listen() -> None:
        while True:
            threading.Thread(target=admit, args=[server.accept()[0]], daemon=True).start()

    server = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=listen, daemon=True).start()
    return int(server.getsockname()[1])


class Switch:
    """A command line like that of IOS. It never answers `hang`, and drops the connection at `vanish`."""

    def __init__(self) -> None:
        self.name, self.lines = "switch", ["ip domain lookup"]

    def session(self, channel: Any) -> None:
        mode = ">"
        channel.sendall(f"\r\n{self.name}>")
        for line in messages(channel, "\r"):
            if line == "hang":
                continue
            if line == "vanish":
                channel.get_transport().close()
                return
            echo = "" if mode == "password" else line
            output, mode = self.answer(line.strip(), mode)
            prompt = "Password: " if mode == "password" else self.name + mode
            channel.sendall("\r\n".join([echo, *output.splitlines(), prompt]))

    def answer(self, line: str, mode: str) -> tuple[str, str]:
        """The output and the next mode."""
        if mode == "password":
            return ("", "#") if line == ENABLE_PASSWORD else ("% Bad secret", ">")
        log(line)
        match mode, line.split():
            case _, [] | ["terminal", *_]:
                return "", mode
            case "(config)#", ["end"]:
                return "", "#"
            case "(config)#", ["hostname", name]:
                self.name = name
                return "", mode
            case "(config)#", _:
                self.lines.append(line)
                return "", mode
            case _, ["enable"]:
                return "", "password"
            case _, ["disable"]:
                return "", ">"
            case _, ["show", "privilege"]:
                return f"Current privilege level is {15 if mode == '#' else 1}", mode
            case _, ["show", "version"]:
                return f"Cisco IOS Software, Pretend, Version 15.9(3), RELEASE\n{self.name} uptime is 1 day", mode
            case "#", ["configure", "terminal"]:
                return "", "(config)#"
            case "#", ["show", "running-config", *rest]:
                return "\n".join([f"hostname {self.name}", *([] if "^hostname" in rest else self.lines)]), mode
        return "% Invalid input detected at '^' marker.", mode


class Router:
    """Speaks NETCONF 1.0, and has one setting."""

    BASE, END = "urn:ietf:params:xml:ns:netconf:base:1.0", "]]>]]>"

    def __init__(self) -> None:
        self.name = "router"

    def session(self, channel: Any) -> None:
        offered = ["base:1.0", "capability:writable-running:1.0"]
        listed = "".join(f"<capability>urn:ietf:params:netconf:{name}</capability>" for name in offered)
        greeting = f"<capabilities>{listed}</capabilities><session-id>1</session-id>"
        channel.sendall(f'<hello xmlns="{self.BASE}">{greeting}</hello>{self.END}')
        for message in messages(channel, self.END):
            request = ElementTree.fromstring(message.strip())
            if number := request.get("message-id"):
                answer = self.answer(request[0])
                channel.sendall(f'<rpc-reply xmlns="{self.BASE}" message-id="{number}">{answer}</rpc-reply>{self.END}')

    def answer(self, operation: ElementTree.Element) -> str:
        name = operation.tag.rpartition("}")[2]
        log(name)
        if name == "edit-config":
            self.name = operation.findtext(".//{*}hostname", "")
        if name in ("get", "get-config"):
            return f'<data><system xmlns="urn:example"><hostname>{self.name}</hostname></system></data>'
        return "<ok/>"


class Http(BaseHTTPRequestHandler):
    def handle_any(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = self.answer(body) if self.is_allowed() else (401, "")
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer.encode())))
        self.end_headers()
        self.wfile.write(answer.encode())

    do_GET = do_PUT = do_POST = handle_any

    def is_allowed(self) -> bool:
        return self.headers["Authorization"] == BASIC_AUTHORIZATION

    def answer(self, body: bytes) -> tuple[int, str]:
        raise NotImplementedError

    def log_message(self, *_: Any) -> None:
        pass


class Api(Http):
    """Keeps a JSON document for each path. A token comes from /login."""

    documents: dict[str, str] = {}  # noqa: RUF012

    def is_allowed(self) -> bool:
        return super().is_allowed() or self.headers["X-Token"] == "granted"

    def answer(self, body: bytes) -> tuple[int, str]:
        if self.path == "/login":
            log("LOGIN")
            return 200, json.dumps({"token": "granted"})
        if self.path == "/logout":
            # Each task also logs out, of no session.
            log("LOGOUT" if self.headers["X-Token"] else "")
            return 200, "{}"
        if self.command != "GET":
            self.documents[self.path] = body.decode()
        return (200, self.documents[self.path]) if self.path in self.documents else (404, "{}")


class Windows(Http):
    """WS-Management with pwsh behind it: commands for `winrm`, and PowerShell's remoting protocol for `psrp`."""

    SHELL = "http://schemas.microsoft.com/wbem/wsman/1/windows/shell"
    NAMESPACES = (
        'xmlns:s="http://www.w3.org/2003/05/soap-envelope" xmlns:a="http://schemas.xmlsoap.org/ws/2004/08/addressing" '
        'xmlns:w="http://schemas.dmtf.org/wbem/wsman/1/wsman.xsd" '
        f'xmlns:x="http://schemas.xmlsoap.org/ws/2004/09/transfer" xmlns:r="{SHELL}"'
    )
    shells: dict[str, Any] = {}  # noqa: RUF012

    def answer(self, body: bytes) -> tuple[int, str]:
        request = ElementTree.fromstring(body)
        action = request.findtext(".//{*}Action", "").rpartition("/")[2]
        header = f"<s:Header><a:RelatesTo>{request.findtext('.//{*}MessageID')}</a:RelatesTo></s:Header>"
        return 200, f"<s:Envelope {self.NAMESPACES}>{header}<s:Body>{self.act(action, request)}</s:Body></s:Envelope>"

    def act(self, action: str, request: Any) -> str:
        if action == "Create":
            name, opening = str(uuid.uuid4()), request.findtext(".//{*}creationXml")
            self.shells[name] = Remoting(opening) if opening else Commands()
            selectors = f'<w:SelectorSet><w:Selector Name="ShellId">{name}</w:Selector></w:SelectorSet>'
            return f"<x:ResourceCreated><a:ReferenceParameters>{selectors}</a:ReferenceParameters></x:ResourceCreated>"
        shell: Any = self.shells.get(request.findtext(".//{*}Selector"))
        if action == "Command":
            line = request.find(".//{*}CommandLine")
            name = line.get("CommandId") or str(uuid.uuid4())
            shell.start(name, line.findtext("{*}Command", ""), line.findtext("{*}Arguments", ""))
            return f"<r:CommandResponse><r:CommandId>{name}</r:CommandId></r:CommandResponse>"
        if action == "Send":
            stream = request.find(".//{*}Send/{*}Stream")
            shell.send(stream.get("CommandId"), stream.text or "")
        if action == "Receive":
            name = request.find(".//{*}DesiredStream").get("CommandId")
            streams, status = shell.receive(name)
            output = "".join(f'<r:Stream Name="{stream}">{data}</r:Stream>' for stream, data in streams)
            done = f'<r:CommandState State="{self.SHELL}/CommandState/Done"><r:ExitCode>{status}</r:ExitCode>'
            return (
                f"<r:ReceiveResponse>{output}{'' if status is None else done + '</r:CommandState>'}</r:ReceiveResponse>"
            )
        if action == "Delete":
            shell.close()
        return ""


class Commands:
    def __init__(self) -> None:
        self.running: dict[str, tuple[Any, dict[str, IO[bytes]]]] = {}

    def start(self, name: str, command: str, arguments: str) -> None:
        outputs: Any = {"stdout": tempfile.TemporaryFile(), "stderr": tempfile.TemporaryFile()}  # noqa: SIM115
        words = shlex.split(f"{command} {arguments}")
        self.running[name] = subprocess.Popen([sys.argv[4], *words[1:]], stdin=subprocess.PIPE, **outputs), outputs

    def send(self, name: str, data: str) -> None:
        self.running[name][0].stdin.write(base64.b64decode(data))

    def receive(self, name: str) -> tuple[list[tuple[str, str]], int | None]:
        process, outputs = self.running.pop(name)
        process.communicate()
        for file in outputs.values():
            file.seek(0)
        return [
            (stream, base64.b64encode(file.read()).decode()) for stream, file in outputs.items()
        ], process.returncode

    def close(self) -> None:
        pass


class Remoting:
    """pwsh's server mode carries the same fragments as WS-Management does, each as a line of XML."""

    POOL = str(uuid.UUID(int=0))

    def __init__(self, opening: str) -> None:
        argv = [sys.argv[4], "-NoProfile", "-NoLogo", "-ServerMode"]
        self.process: Any = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
        self.acknowledged = threading.Semaphore(0)
        self.output: dict[str, queue.Queue[str]] = {self.POOL: queue.Queue()}
        threading.Thread(target=self.listen, daemon=True).start()
        self.send(None, opening)

    def listen(self) -> None:
        for line in self.process.stdout:
            if found := re.search(r"<Data .*PSGuid='(.*?)'>(.*)</Data>", line):
                self.output[found[1]].put(found[2])
            else:
                self.acknowledged.release()

    def tell(self, line: str) -> None:
        """Without the wait, pwsh takes the lines in any order."""
        self.process.stdin.write(f"{line}\n")
        self.acknowledged.acquire(timeout=60)

    def start(self, name: str, _command: str, arguments: str) -> None:
        self.output[name.lower()] = queue.Queue()
        self.tell(f"<Command PSGuid='{name}' />")
        self.send(name, arguments)

    def send(self, name: str | None, data: str) -> None:
        self.tell(f"<Data Stream='Default' PSGuid='{name or self.POOL}'>{data}</Data>")

    def receive(self, name: str | None) -> tuple[list[tuple[str, str]], int | None]:
        return [("stdout", self.output[(name or self.POOL).lower()].get(timeout=60))], None

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def serve_http(handler: type[Http]) -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port


KINDS: dict[str, Callable[[], int]] = {
    "switch": lambda: serve_ssh(Switch().session),
    "router": lambda: serve_ssh(Router().session),
    "api": lambda: serve_http(Api),
    "windows": lambda: serve_http(Windows),
}

if __name__ == "__main__":
    draft = Path(sys.argv[3], "ports.new")
    draft.write_text(" ".join(str(KINDS[sys.argv[1]]()) for _ in range(int(sys.argv[2]))))
    draft.rename(draft.with_name("ports"))
    sys.stdin.read()
