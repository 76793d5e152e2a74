"""This helper's line to the controller. Each message is a four-byte length and a JSON object."""

from __future__ import annotations

import atexit
import io
import os
import socket
import sys
import threading
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError, AnsibleUndefinedVariable
from ansible.module_utils._internal._event_utils import deprecation_as_dict, format_event_brief_message
from ansible.utils.display import Display

from . import values

try:
    from ansible.module_utils._internal._secrets import _secret_masker
except ImportError:
    _secret_masker = None  # Older releases of ansible-core know no secrets.

_ERRORS = {"undefined": AnsibleUndefinedVariable, "unreachable": AnsibleConnectionFailure}
# Plugins may use threads, and a question must get its own answer.
_lock = threading.RLock()
_socket: socket.socket
_incoming: io.BufferedReader
_new_secrets: Any
_owner: int


def connect(line: socket.socket) -> None:
    """From here on, whatever a plugin prints or warns of goes to the controller, which masks secrets in it."""
    global _socket, _incoming, _new_secrets, _owner
    _socket, _incoming, _owner = line, line.makefile("rb"), os.getpid()
    _new_secrets = _secret_masker and _secret_masker.track_new_secrets()
    sys.stdout, sys.stderr = _forwarded("stdout", sys.stdout), _forwarded("stderr", sys.stderr)
    display = Display()
    display._warning = lambda summary: send("warning", **_notice(summary))
    display._deprecated = lambda summary: send("deprecation", **_notice(summary), **_removal(summary))
    send("ready", pid=os.getpid())


def send(kind: str, /, **members: Any) -> None:
    message = values.encode({"kind": kind, **members}).encode()
    with _lock:
        if secrets := _new_secrets and _new_secrets.flush():
            send("secrets", secrets=secrets)
        _socket.sendall(len(message).to_bytes(4, "big") + message)


def receive() -> dict[str, Any]:
    """The next message. When the controller has hung up, this process ends."""
    message = _incoming.read(int.from_bytes(_incoming.read(4), "big"))
    if not message:
        atexit._run_exitfuncs()
        os._exit(0)
    members: dict[str, Any] = values.decode(message.decode())
    if (secrets := members.pop("secrets", None)) and _secret_masker:
        _secret_masker.register_secret_texts(secrets)
        _new_secrets.flush()
    return members


def ask(question: str, /, **members: Any) -> Any:
    """Have the controller do something in the middle of a call."""
    with _lock:
        send("question", question=question, **members)
        answer = receive()
    if "error" in answer:
        raise _ERRORS.get(answer["category"], AnsibleError)(answer["error"])
    return answer["value"]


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
    def __init__(self, name: str, original: Any) -> None:
        self.name = name
        self._descriptor: int = original.fileno()
        self._is_terminal: bool = original.isatty()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def isatty(self) -> bool:
        return self._is_terminal

    def write(self, data: Any) -> int:
        # A process that a plugin forked must keep off the line.
        if os.getpid() == _owner:
            send("print", stream=self.name, text=bytes(data))
        return len(data)


def _forwarded(name: str, original: Any) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(_Forwarder(name, original)), "utf-8", "replace", line_buffering=True)
