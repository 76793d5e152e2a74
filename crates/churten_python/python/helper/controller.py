"""This process's line to the controller. Each message is a four-byte length and a JSON object.

The controller makes a call, and until that has returned the process may ask questions. Working out an answer may take
another plugin, so a further call can arrive in place of the answer, and calls nest as deeply as templates do.
"""

from __future__ import annotations

import contextlib
import io
import os
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError, AnsibleUndefinedVariable
from ansible.module_utils._internal._event_utils import deprecation_as_dict, format_event_brief_message
from ansible.utils.display import Display

from . import process_state, values

try:
    from ansible.module_utils._internal._secrets import _secret_masker
except ImportError:
    _secret_masker = None  # Older releases of ansible-core know no secrets.

_ERRORS = {"undefined": AnsibleUndefinedVariable, "unreachable": AnsibleConnectionFailure}
_TERMINALS = {"stdout": sys.stdout.isatty(), "stderr": sys.stderr.isatty()}


class _Line:
    def __init__(self, connection: socket.socket, respond: Callable[[dict[str, Any]], None]) -> None:
        self.socket = connection
        self.incoming = connection.makefile("rb")
        self.respond = respond
        self.owner = os.getpid()
        # Plugins may use threads. Whoever has the turn reads the next message; between calls that is `serve`.
        self.turn = threading.RLock()
        self.sending = threading.RLock()
        self.open_questions = 0
        self.is_quiet = False


_line: _Line
_new_secrets: Any = None


def connect(connection: socket.socket, respond: Callable[[dict[str, Any]], None]) -> None:
    """From here on, whatever a plugin prints or warns of goes to the controller, which masks secrets in it."""
    global _line, _new_secrets
    connection.set_inheritable(False)
    if "_line" in globals():
        os.close(_line.socket.detach())
    _line = _Line(connection, respond)
    _new_secrets = _new_secrets or (_secret_masker and _secret_masker.track_new_secrets())
    sys.stdout, sys.stderr = _forwarded("stdout", 1), _forwarded("stderr", 2)
    display = Display()
    # Another thread of the parent may have held it.
    display._lock = threading.RLock()
    display._warning = lambda summary: _warn("warning", **_notice(summary))
    display._deprecated = lambda summary: _warn("deprecation", **_notice(summary), **_removal(summary))
    send("ready", pid=os.getpid())


def hang_up() -> None:
    """For a fork that outlives this process, whose end the controller must be able to notice."""
    os.close(_line.socket.detach())


def serve() -> None:
    """Responds to calls until the controller hangs up."""
    line = _line
    line.turn.acquire()
    while call := _receive():
        line.turn.release()
        line.respond(call)
    line.turn.release()


def conclude(kind: str, /, **members: Any) -> None:
    """Ends a call. After the outermost, this thread keeps the turn, as nobody would answer another's question."""
    message = _encoded(kind, members)
    _line.turn.acquire()
    _report_state()
    _write(message)
    if _line.open_questions:
        _line.turn.release()


def ask(question: str, /, **members: Any) -> Any:
    """Have the controller do something in the middle of a call."""
    if os.getpid() != _line.owner:
        raise AnsibleError("A process that a plugin has forked cannot read variables or reach hosts under churten.")
    message = _encoded("question", {"question": question, **members})
    with _line.turn:
        _report_state()
        _write(message)
        _line.open_questions += 1
        try:
            while (answer := _receive()) and "call" in answer:
                _line.respond(answer)
        finally:
            _line.open_questions -= 1
    if answer is None:
        raise AnsibleError("The run has ended.")
    if "error" in answer:
        raise _ERRORS.get(answer["category"], AnsibleError)(answer["error"])
    return answer["value"]


def send(kind: str, /, **members: Any) -> None:
    """Says something that needs no answer."""
    _write(_encoded(kind, members))


@contextlib.contextmanager
def without_warnings() -> Iterator[None]:
    """For reading again what the controller has read, and warned of."""
    was_quiet, _line.is_quiet = _line.is_quiet, True
    try:
        yield
    finally:
        _line.is_quiet = was_quiet


def _warn(kind: str, /, **members: Any) -> None:
    if not _line.is_quiet:
        send(kind, **members)


def _report_state() -> None:
    if changes := process_state.changes():
        send("state", **changes)


def _encoded(kind: str, members: dict[str, Any]) -> bytes:
    message = values.encode({"kind": kind, **members}).encode()
    return len(message).to_bytes(4, "big") + message


def _write(message: bytes) -> None:
    # A process that a plugin forked must keep off the line.
    if os.getpid() != _line.owner:
        return
    with _line.sending, contextlib.suppress(BrokenPipeError):
        if secrets := _new_secrets and _new_secrets.flush():
            _line.socket.sendall(_encoded("secrets", {"secrets": secrets}))
        _line.socket.sendall(message)


def _receive() -> dict[str, Any] | None:
    try:
        message = _line.incoming.read(int.from_bytes(_line.incoming.read(4), "big"))
    except ConnectionResetError:
        return None
    if not message:
        return None
    members: dict[str, Any] = values.decode(message.decode())
    if (secrets := members.pop("secrets", None)) and _secret_masker:
        _secret_masker.register_secret_texts(secrets)
        _new_secrets.flush()
    return members


def _notice(summary: Any) -> dict[str, Any]:
    event = summary.event
    category = event.formatted_source_context and "argument"
    return {"message": format_event_brief_message(event), "help": event.help_text, "category": category}


def _removal(summary: Any) -> dict[str, Any]:
    from ansible._internal._display_utils import get_deprecation_message_with_plugin_info as describe

    facts = deprecation_as_dict(summary)
    return {
        "full": describe(msg=facts["msg"], version=summary.version, date=summary.date, deprecator=summary.deprecator)
    }


class _Forwarder(io.RawIOBase):
    def __init__(self, name: str, descriptor: int) -> None:
        self.name = name
        self._descriptor = descriptor

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def isatty(self) -> bool:
        return _TERMINALS[self.name]

    def write(self, data: Any) -> int:
        send("print", stream=self.name, text=bytes(data))
        return len(data)


def _forwarded(name: str, descriptor: int) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(_Forwarder(name, descriptor)), "utf-8", "replace", line_buffering=True)
