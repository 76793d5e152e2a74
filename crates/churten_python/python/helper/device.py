"""The process that keeps one connection to a network device open between tasks.

Collections' modules call the methods of its connection plugin over a Unix socket, by ansible-core's JSON-RPC. The plugins
use alarms for their timeouts, and keep their state in globals, so each device needs a process of its own.
"""

from __future__ import annotations

import contextlib
import json
import os
import signal
import socket
import sys
import threading
import time
import traceback
import urllib.error
from collections.abc import Iterator
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.module_utils.connection import recv_data, send_data
from ansible.utils.display import Display
from ansible.utils.jsonrpc import JsonRpcServer

from . import lifeline


class _Ended(BaseException):
    """The play is over. Plugins catch `Exception`, and would go on."""


class _TimedOut(AnsibleConnectionFailure):
    """The command timeout has passed."""


class Device(JsonRpcServer):
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._objects = [connection, _Health(self)]
        self.why_unreachable: str | None = None

    def serve(self, listener: socket.socket) -> None:
        """Returns when the connection has been reset, has been idle for too long, or has outlived its play."""
        path = listener.getsockname()
        try:
            signal.signal(signal.SIGTERM, _end)
            threading.Thread(target=_end_with_play, args=[path], daemon=True).start()
            while not self._connection._conn_closed:
                listener.settimeout(self._connection.get_option("persistent_connect_timeout") or None)
                # The caller may be gone, ended by its task's `timeout`.
                with listener.accept()[0] as caller, contextlib.suppress(ConnectionError):
                    self._serve_caller(caller, path)
        except (TimeoutError, _Ended):
            pass
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            if not self._connection._conn_closed:
                os.remove(path)
                listener.close()
                with self._time_limit():
                    self._connection.close()

    def _serve_caller(self, caller: socket.socket, path: str) -> None:
        while request := recv_data(caller):
            self._log("request", request)
            with self._time_limit():
                response = self._respond(request)
            self._log("response", response)
            if self._connection._conn_closed:
                # Before the caller goes on, or the next task would take this process for a living one.
                with contextlib.suppress(FileNotFoundError):
                    os.remove(path)
            send_data(caller, response.encode("utf-8", "surrogateescape"))

    def _respond(self, request: bytes) -> str:
        call = json.loads(request)
        # Of all the methods, this one does not log in by itself.
        if call["method"] == "exec_command" and not self._connection.connected:
            try:
                self._connection._connect()
            except Exception as error:  # noqa: BLE001 - it is the caller's to report
                self._identifier = call["id"]
                return json.dumps(self.internal_error(data=str(error)))
        return str(self.handle_request(request))

    def error(self, code: int, message: str, data: Any = None) -> Any:
        """Called while an exception of the plugin is being handled, which is the only chance to see its type."""
        raised = sys.exception()
        if raised is not None:
            self.why_unreachable = (str(raised) or type(raised).__name__) if self._means_unreachable(raised) else None
        return super().error(code, message, data)

    def _means_unreachable(self, raised: BaseException) -> bool:
        frames = traceback.walk_tb(raised.__traceback__)
        was_logging_in = any(frame.f_code.co_name == "_connect" for frame, _ in frames)
        if not self._connection.connected:
            is_mistaken_setting = isinstance(raised, AnsibleError) and not isinstance(raised, AnsibleConnectionFailure)
            return was_logging_in and not is_mistaken_setting
        causes = causes_of(raised)
        for cause in causes:
            if isinstance(cause, urllib.error.HTTPError):
                return cause.code == 401
        signs: tuple[type[BaseException], ...] = (urllib.error.URLError, ConnectionError)
        # `httpapi` counts as connected before it has sent anything. After a login over SSH, it is the command that is slow.
        if was_logging_in or self._connection.transport.endswith("httpapi"):
            signs += (TimeoutError, _TimedOut)
        return any(isinstance(cause, signs) for cause in causes) or self._has_hung_up()

    def _has_hung_up(self) -> bool:
        """The plugins do not notice, so this asks their libraries: ncclient, paramiko and libssh."""
        own = vars(self._connection)
        if manager := own.get("_manager"):
            return not manager.connected
        session = getattr(own.get("_ssh_type_conn"), "ssh", None)
        return bool(getattr(own.get("_ssh_shell"), "closed", False) or not getattr(session, "is_connected", True))

    @contextlib.contextmanager
    def _time_limit(self) -> Iterator[None]:
        seconds = self._connection.get_option("persistent_command_timeout")

        def give_up(_signal: int, _frame: Any) -> None:
            # Playbooks and collections match on these words.
            message = f"command timeout triggered, timeout value is {seconds} secs."
            raise _TimedOut(f"{message} To wait longer, raise `ansible_command_timeout`.")

        signal.signal(signal.SIGALRM, give_up)
        signal.alarm(seconds)
        try:
            yield
        finally:
            signal.alarm(0)

    def _log(self, kind: str, message: Any) -> None:
        if self._connection.get_option("persistent_log_messages"):
            Display().display(f"jsonrpc {kind}: {message}", log_only=True)


class _Health:
    """What churten asks beside the plugin's own methods."""

    def __init__(self, device: Device) -> None:
        self._device = device

    def pop_why_unreachable(self) -> str | None:
        reason, self._device.why_unreachable = self._device.why_unreachable, None
        return reason


def causes_of(raised: BaseException) -> list[BaseException]:
    causes = [raised]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    return causes


def _end(_signal: int, _frame: Any) -> None:
    raise _Ended


def _end_with_play(path: str) -> None:
    # A signal interrupts only the thread that it goes to.
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    lifeline.wait_for_end()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(lifeline.LOGOUT_SECONDS)
    with contextlib.suppress(OSError):
        os.remove(path)
    # With it go the programs that its plugin has started, such as a proxy command.
    os.killpg(0, signal.SIGKILL)
