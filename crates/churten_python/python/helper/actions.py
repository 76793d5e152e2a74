"""Action plugins. ansible-core's task executor sets up the plugin and its connection, and no more."""

from __future__ import annotations

import contextlib
import sys
import types
from collections.abc import Iterator
from typing import Any

from ansible._internal import _task
from ansible._internal._templating._engine import TemplateEngine
from ansible.errors import AnsibleAction, AnsibleActionFail, AnsibleActionSkip, AnsibleError
from ansible.executor.task_executor import TaskExecutor
from ansible.playbook.play_context import PlayContext
from ansible.plugins import loader as loaders

from . import askpass, bridge, controller, libraries, persistent, playbook, project
from .device import causes_of
from .values import Settled
from .variables import Variables

# The connection that the task's latest item or attempt left open, under what it must have in common with the next.
_left_open: dict[tuple[str, str], Any] = {}


def disconnect() -> None:
    with contextlib.suppress(Exception):
        _left_open.popitem()[1].close()


class _Executor(TaskExecutor):
    _task: Any = None

    def __init__(self, task: Any, variables: Variables, passwords: dict[str, str]) -> None:
        self._task = task
        self._loader = project.loader()
        self._shared_loader_obj = loaders
        self._variables = variables
        self._engine = TemplateEngine(loader=self._loader, variables=variables)
        self._target = variables
        if task.delegate_to:
            self._target = Variables("target")
            variables["ansible_delegated_vars"] = {task.delegate_to: self._target}
        context = PlayContext(passwords=passwords).set_task_and_variable_override(task, variables, self._engine)
        context.post_validate(templar=self._engine)
        context.remote_addr = context.remote_addr or variables["inventory_hostname"]
        self._play_context = context

    def connect(self, name: str, is_bridged: bool) -> None:
        engine = TemplateEngine(loader=self._loader, variables=self._target)
        key = (name, str(self._play_context.remote_addr))
        if not is_bridged and getattr(_left_open.get(key), "connected", False):
            self._connection = _left_open[key]
            self._connection._play_context = self._play_context
            self._set_become_plugin(self._target, engine, self._connection)
        else:
            disconnect()
            self._make_connection(name, is_bridged, engine)
            _left_open[key] = self._connection
        self._set_connection_options(self._target, engine)
        self._connection.update_vars(self._variables)
        if self._connection.transport == "ssh" and not is_bridged:
            askpass.provide("ansible-playbook")
        # A device's modules run on the controller, with the Python that has the collections' libraries.
        if getattr(self._connection, "_remote_is_local", False) and "ansible_network_os" in self._target:
            self._target.setdefault("ansible_python_interpreter", sys.executable)

    def _make_connection(self, name: str, is_bridged: bool, engine: TemplateEngine) -> None:
        # The controller knows some connections whose collections need not be installed.
        is_unknown = is_bridged and not loaders.connection_loader.has_plugin(name)
        self._connection = self._get_connection(self._target, engine, "local" if is_unknown else name)
        if is_bridged:
            bridge.attach(self._connection)
        if is_unknown:
            self._connection.transport = name
        if self._connection.transport == "local":
            self._connection.cwd = self._loader.get_basedir()

    def run_action(self) -> tuple[Any, bool]:
        """The result, and whether the action raised it, after which nothing judges it or tries again."""
        action = self._get_action_handler(templar=self._engine)
        try:
            return action.run(task_vars=self._variables), False
        except AnsibleAction as error:
            return _result_of(error), True
        finally:
            action.cleanup()

    def run_explaining_failure(self) -> tuple[Any, bool]:
        try:
            result, was_raised = self.run_action()
        except Exception as error:
            self._note_unreachable()
            # That plugin takes a login without an answer for an ordinary failure.
            is_logging_in = self._connection.transport == "psrp" and not self._connection.connected
            if is_logging_in and any(isinstance(cause, TimeoutError) for cause in causes_of(error)):
                controller.ask("device unreachable", reason=str(error))
            if advice := libraries.advice(self._connection.transport):
                raise AnsibleError(advice) from error
            raise
        if isinstance(result, dict) and result.get("failed"):
            self._note_unreachable()
            if advice := libraries.advice(self._connection.transport):
                result["msg"] = f"{advice} {result.get('msg', '')}"
        return result, was_raised

    def _note_unreachable(self) -> None:
        if reason := persistent.why_unreachable(self._connection):
            controller.ask("device unreachable", reason=reason)


def _result_of(error: Any) -> dict[str, Any]:
    result = {**error.result, "msg": error.message}
    if isinstance(error, AnsibleActionFail):
        return {**result, "failed": True, "msg": str(error)}
    return {**result, "skipped": True} if isinstance(error, AnsibleActionSkip) else result


def _change_inventory(question: str, change: Any) -> bool:
    return bool(controller.ask(question, **{name: getattr(change, name) for name in change.__slots__}))


@contextlib.contextmanager
def _inside_task(task: Any, variables: Variables) -> Iterator[dict[Any, Any]]:
    """Yields the variables that the action asks to set, by layer."""
    if not hasattr(_task, "PendingChanges"):
        with _task.TaskContext(task):
            yield {}
        return
    with _task.TaskContext.create(task, variables, variables["inventory_hostname"]) as context:
        context.pending_changes = _task.PendingChanges()
        context.inventory_rpc_client = types.SimpleNamespace(
            add_host=lambda change: _change_inventory("add host", change),
            add_group=lambda _host, change: _change_inventory("add group", change),
        )
        yield context.pending_changes.register_host_variables


def run(task: dict[str, Any], connection: str, is_bridged: bool, passwords: dict[str, str]) -> Any:
    variables = Variables()
    made = playbook.make_task(task)
    with _inside_task(made, variables) as layers:
        executor = _Executor(made, variables, passwords)
        executor.connect(connection, is_bridged)
        result, was_raised = executor.run_explaining_failure()
        if not isinstance(result, dict):
            raise TypeError(f"Malformed result. Received {type(result)} instead of {dict}.")
        stored = {layer.name: values for layer, values in layers.items()}
        return Settled({"result": result, "was_raised": was_raised, "variables": stored})
