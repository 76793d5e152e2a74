"""Sends an action's work on a host through the controller's own connection."""

from __future__ import annotations

import os
from typing import Any

from ansible.errors import AnsibleFileNotFound
from ansible.plugins.action import ActionBase

from . import controller

_execute_module_in_python = ActionBase._execute_module
_execute_command_in_python = ActionBase._low_level_execute_command


def attach(connection: Any) -> None:
    """A real connection plugin keeps its options and its name, but never connects."""
    connection._connect = lambda: connection
    connection.exec_command = _exec_command
    connection.put_file = _put_file
    connection.fetch_file = _fetch_file
    connection.reset = lambda: controller.ask("reset")
    connection.close = lambda: None


def _is_attached(connection: Any) -> bool:
    return connection.exec_command is _exec_command


def _exec_command(cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
    # The caller has built any become command into `cmd` itself.
    output = controller.ask("command", command=cmd, stdin=in_data, become=False)
    stdout, stderr = (output[stream].encode("utf-8", "surrogateescape") for stream in ("stdout", "stderr"))
    return output["rc"], stdout, stderr


def _put_file(in_path: str, out_path: str) -> None:
    if not os.path.exists(in_path):
        raise AnsibleFileNotFound(f"file or module does not exist: {in_path!r}")
    controller.ask("put", source=os.path.abspath(in_path), destination=out_path)


def _fetch_file(in_path: str, out_path: str) -> None:
    controller.ask("fetch", source=in_path, destination=os.path.abspath(out_path))


def _execute_module(
    action: Any,
    module_name: str | None = None,
    module_args: dict[str, Any] | None = None,
    tmp: str | None = None,
    task_vars: dict[str, Any] | None = None,
    persist_files: bool = False,
    delete_remote_tmp: bool | None = None,
    wrap_async: bool = False,
    ignore_unknown_opts: bool = False,
) -> Any:
    rest = (tmp, task_vars, persist_files, delete_remote_tmp, wrap_async, ignore_unknown_opts)
    # Some actions, such as `synchronize`, swap in a connection of their own.
    if not _is_attached(action._connection):
        return _execute_module_in_python(action, module_name, module_args, *rest)
    task = action._task
    environment: dict[str, Any] = {}
    action._compute_environment_string(environment)
    result = controller.ask(
        "module",
        name=module_name or task.action,
        args=task.args if module_args is None else module_args,
        check_mode=bool(task.check_mode),
        diff=bool(task.diff),
        environment={name: str(value) for name, value in environment.items()},
        background=bool(wrap_async),
        become=bool(action._connection.become),
        ignore_unknown=ignore_unknown_opts,
        temporary_directory=None if action._is_become_unprivileged() else action._connection._shell.tmpdir,
    )
    # ansible-core wraps a PowerShell module, and sends it as a command.
    return _execute_module_in_python(action, module_name, module_args, *rest) if result is None else result


def _execute_command(
    action: Any,
    cmd: str,
    sudoable: bool = True,
    in_data: bytes | None = None,
    executable: str | None = None,
    encoding_errors: str = "surrogate_then_replace",
    chdir: str | None = None,
    **rest: Any,
) -> Any:
    if not _is_attached(action._connection):
        return _execute_command_in_python(action, cmd, sudoable, in_data, executable, encoding_errors, chdir, **rest)
    output = controller.ask(
        "command",
        command=f"cd {chdir} && {cmd}" if chdir else cmd,
        stdin=in_data,
        shell=executable,
        become=bool(sudoable and action._connection.become),
    )
    return {**output, "stdout_lines": output["stdout"].splitlines(), "stderr_lines": output["stderr"].splitlines()}


ActionBase._execute_module = _execute_module
ActionBase._low_level_execute_command = _execute_command
