"""A task's side of a persistent connection, such as `network_cli`, `httpapi` or `netconf`.

ansible-core starts a new Python for each task, only to find the device's process or to start it. Here the worker does
that itself, and the device's process is a fork of the worker, which has the plugins loaded already.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import pickle
import socket
from collections.abc import Iterator
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.executor import task_executor
from ansible.module_utils import connection as rpc
from ansible.playbook.play_context import PlayContext
from ansible.plugins import loader as loaders
from ansible.utils.display import Display
from ansible.utils.path import unfrackpath

from . import children, controller
from .device import Device

_NO_SUCH_METHOD = -32601


def start_connection(context: Any, options: dict[str, Any], task_uuid: str) -> str:
    """The socket of the device's process, which has this task's options and privileges by then."""
    path = _socket_path(context)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    controller.ask("device connected", path=path)
    # Several hosts of the inventory may be one device.
    with _locked(f"{path}.lock"):
        is_running = _is_listening(path)
        if not is_running:
            _start_process(path, context, options, task_uuid)
    device = rpc.Connection(path)
    try:
        if is_running:
            device.set_options(direct=options)
            device.pop_why_unreachable()
            with _if_implemented():
                device.update_play_context(pickle.dumps(context.dump_attrs()).decode("utf-8", "surrogateescape"))
                device.set_check_prompt(task_uuid)
        _show(device.pop_messages(), context.remote_addr)
    except rpc.ConnectionError as error:
        raise AnsibleError(str(error)) from None
    return path


def why_unreachable(connection: Any) -> str | None:
    """After a failure, its cause if that was no answer from the device or a refused login."""
    with contextlib.suppress(rpc.ConnectionError):
        if connection.socket_path:
            reason: str | None = rpc.Connection(connection.socket_path).pop_why_unreachable()
            return reason
    return None


def reset(path: str) -> None:
    with contextlib.suppress(rpc.ConnectionError):
        rpc.Connection(path).reset()


def _socket_path(context: Any) -> str:
    """The plugins work this out too, to tell whether they are connected."""
    ssh = loaders.connection_loader.get("ssh", class_only=True)
    pattern = ssh._create_control_path(
        context.remote_addr, context.port, context.remote_user, context.connection, str(os.getppid())
    )
    return str(unfrackpath(pattern % {"directory": unfrackpath(constants.PERSISTENT_CONTROL_PATH_DIR)}))


@contextlib.contextmanager
def _locked(path: str) -> Iterator[None]:
    while True:
        with open(path, "w") as file:
            # A fork does not inherit this kind of lock.
            fcntl.lockf(file, fcntl.LOCK_EX)
            if os.fstat(file.fileno()).st_nlink == 0:
                continue
            try:
                yield
            finally:
                os.remove(path)
            return


def _is_listening(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        try:
            probe.connect(path)
        except ConnectionRefusedError:
            # Its process was killed.
            os.remove(path)
            return False
        except OSError:
            return False
    return True


def _start_process(path: str, context: Any, options: dict[str, Any], task_uuid: str) -> None:
    own_context = PlayContext()
    own_context.from_attrs(context.dump_attrs())
    connection = loaders.connection_loader.get(
        context.connection, own_context, os.devnull, task_uuid=task_uuid, ansible_playbook_pid=str(os.getppid())
    )
    connection.set_options(direct=options)
    connection._socket_path = path
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(path)
        except OSError as error:
            advice = "Name a directory with a shorter path in ANSIBLE_PERSISTENT_CONTROL_PATH_DIR."
            raise AnsibleError(f"cannot listen on {path}", help_text=advice) from error
        os.chmod(path, 0o600)
        listener.listen()
        if children.fork_detached():
            return
        try:
            controller.hang_up()
            Device(connection).serve(listener)
        finally:
            os._exit(0)


@contextlib.contextmanager
def _if_implemented() -> Iterator[None]:
    try:
        yield
    except rpc.ConnectionError as error:
        if getattr(error, "code", None) != _NO_SUCH_METHOD:
            raise


def _show(messages: list[tuple[str, str]], host: str) -> None:
    """The plugin queues what it has to say, each under the name of a method of `Display`."""
    display = Display()
    for level, message in messages:
        if level == "log":
            display.display(message, log_only=True)
        elif level in ("warning", "error", "deprecated"):
            getattr(display, level)(message)
        elif level == "debug":
            display.debug(message, host=host)
        else:
            display.verbose(message, host=host, caplevel=len(level) - 1 if set(level) == {"v"} else 3)


task_executor.start_connection = start_connection
