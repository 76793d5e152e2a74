"""An editor's side of the Language Server Protocol, for the tests and the benchmark of `churten lsp`."""

import json
import select
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

LIMIT_SECONDS = 120

Json = Any


class Editor:
    """A server at work on the project in `root`. Documents are named by their paths from there."""

    def __init__(self, churten: Path, root: Path, environment: Mapping[str, str] | None = None) -> None:
        self.root = root.resolve()
        self.process = subprocess.Popen(
            [churten, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, env=environment
        )
        self.versions: dict[str, int] = {}
        self.received: list[Json] = []
        self.last_id = 0
        self.capabilities = self.ask("initialize", {"rootUri": self.root.as_uri(), "capabilities": {}})["capabilities"]
        self.tell("initialized", {})

    def uri(self, name: str) -> str:
        return (self.root / name).as_uri()

    def send(self, message: Json) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        rest = memoryview(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        while rest:
            rest = rest[self.process.stdin.write(rest) :]

    def receive(self, is_wanted: Callable[[Json], bool]) -> Json:
        """The next message that is wanted. `received` keeps the last hundred."""
        output = self.process.stdout
        assert output
        while True:
            assert select.select([output], [], [], LIMIT_SECONDS)[0], f"no answer came after {self.received[-3:]}"
            header = output.readline()
            assert header, "the server has ended"
            output.readline()
            body, length = b"", int(header.partition(b":")[2])
            while len(body) < length:
                body += output.read(length - len(body))
            message = json.loads(body)
            self.received = [*self.received[-99:], message]
            if is_wanted(message):
                return message

    def tell(self, method: str, params: Json) -> None:
        self.send({"method": method, "params": params})

    def response(self, method: str, params: Json) -> Json:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        return self.receive(lambda message: message.get("id") == self.last_id and "method" not in message)

    def ask(self, method: str, params: Json) -> Json:
        response = self.response(method, params)
        assert "error" not in response, response
        return response.get("result")

    def ask_at(self, what: str, name: str, line: int, character: int) -> Json:
        place = {"textDocument": {"uri": self.uri(name)}, "position": {"line": line, "character": character}}
        return self.ask(f"textDocument/{what}", place)

    def put(self, name: str, text: str) -> None:
        """Open the document with this text, or change it to that."""
        version = self.versions[name] = self.versions.get(name, 0) + 1
        document = {"uri": self.uri(name), "version": version}
        if version == 1:
            self.tell("textDocument/didOpen", {"textDocument": {**document, "languageId": "yaml", "text": text}})
        else:
            self.tell("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def findings(self, name: str) -> Json:
        """The next that come for the document's present text."""

        def is_wanted(message: Json) -> bool:
            params = message.get("params", {})
            return (params.get("uri"), params.get("version")) == (self.uri(name), self.versions.get(name))

        return self.receive(is_wanted)["params"]["diagnostics"]

    def edit(self, name: str, text: str) -> Json:
        self.put(name, text)
        return self.findings(name)

    def workers(self) -> list[int]:
        """The ids of the processes that the server has started."""
        of_threads = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [int(child) for children in of_threads for child in children.read_text().split()]

    def quit(self) -> int:
        self.ask("shutdown", None)
        self.tell("exit", None)
        self.process.communicate(timeout=LIMIT_SECONDS)
        return self.process.returncode
