"""Callback plugins: all of a run's live in the main process, and hear of its events in order."""

from __future__ import annotations

import atexit
import functools
import sys
import types
from typing import Any

from ansible.executor.stats import AggregateStats
from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.executor.task_result import CallbackTaskResult
from ansible.module_utils._internal import _messages
from ansible.playbook.included_file import IncludedFile
from ansible.playbook.play_context import PlayContext
from ansible.playbook.role_include import IncludeRole
from ansible.playbook.task import Task
from ansible.utils.display import Display

from . import hosts, playbook, project, values
from .deferred import Deferring

try:
    from ansible.module_utils._internal._secrets_object import mask_object
except ImportError:
    mask_object = None  # Older releases of ansible-core know no secrets.

_plugins: list[Any] = []
# What a callback does to the object that these give it decides, in Ansible, what runs.
_BEFORE_RUNNING = {
    "v2_playbook_on_start",
    "v2_playbook_on_play_start",
    "v2_playbook_on_task_start",
    "v2_playbook_on_handler_task_start",
    "v2_runner_on_start",
}


class _Manager(TaskQueueManager):
    """Just enough of the class for it to choose and load the plugins."""

    def __init__(self, stdout: str, with_others: bool, extra_vars: dict[str, Any]) -> None:
        self._stdout_callback_name = stdout
        self._run_additional_callbacks = with_others
        self._run_tree = False
        self._loader = project.loader()
        self._variable_manager = types.SimpleNamespace(_extra_vars=extra_vars)
        self._callback_plugins: list[Any] = []


class _Result(CallbackTaskResult):
    # These hide the properties of the base class, which read from a worker's result.
    host = _host = task = _task = result = _result = exception = warnings = deprecations = None  # type: Any

    def __init__(self, described: dict[str, Any]) -> None:
        self._described = described
        self.host = self._host = hosts.host(described["host"])
        self.task = self._task = playbook.make_task(described["task"])
        self.exception = described["error"] and _messages.ErrorSummary(event=_messages.Event(**described["error"]))
        self.warnings = [_messages.WarningSummary(event=_messages.Event(msg=text)) for text in described["warnings"]]
        self.deprecations = [
            _messages.DeprecationSummary(event=_messages.Event(msg=text)) for text in described["deprecations"]
        ]
        # Plugins change the results that they are given.
        result = values.copied(described["values"])
        if mask_object:
            result = mask_object(result, lines_keys={"stdout": "stdout_lines", "stderr": "stderr_lines"})
        self.result = self._result = result

    @functools.cached_property
    def task_fields(self) -> Any:
        return self.task.dump_attrs()

    @property
    def _task_fields(self) -> Any:
        return self.task_fields

    def is_changed(self) -> bool:
        return bool(self._described["changed"])

    def is_skipped(self) -> bool:
        return bool(self._described["status"] == "skipped")

    def is_failed(self) -> bool:
        return bool(self._described["status"] == "failed")

    def is_unreachable(self) -> bool:
        return bool(self._described["status"] == "unreachable")


def load(stdout: str | None, with_others: bool, extra_vars: dict[str, Any], native: list[str]) -> list[str]:
    """Load the plugins, and return the methods that they have. Without `stdout`, the controller prints."""
    manager = _Manager(stdout or "ansible.builtin.default", with_others, extra_vars)
    manager.load_callbacks()
    served = {f"ansible.builtin.{name.rpartition('.')[2]}" for name in native}
    first, *others = manager._callback_plugins
    _plugins[:] = [first] * bool(stdout) + [plugin for plugin in others if plugin.ansible_name not in served]
    return sorted({method for plugin in _plugins for method in plugin._implemented_callback_methods})


def dispatch(method: str, args: list[list[Any]], kwargs: dict[str, Any]) -> dict[str, Any] | None:
    """Tell each plugin of an event. If the run must end, say why and with which exit code."""
    made = [described if kind == "result" else _MAKERS[kind](described) for kind, described in args]
    for plugin in _plugins:
        if plugin.disabled or (not plugin.wants_implicit_tasks and any(_is_implicit(arg) for arg in made)):
            continue
        if method == "v2_playbook_on_play_start":
            plugin.set_play_context(PlayContext(made[0]))
        try:
            for name in (method, "v2_on_any"):
                if name in plugin._implemented_callback_methods:
                    own = [_Result(arg) if kind == "result" else arg for (kind, _), arg in zip(args, made)]
                    _call(plugin, name, own, kwargs)
        except SystemExit as request:
            return {"reason": f"the callback {plugin._load_name!r} has ended the run", "code": _exit_code(request)}
        if method in _BEFORE_RUNNING and (changed := _changed_keywords(made)):
            reason = f"the callback {plugin._load_name!r} has changed {changed}, which churten cannot follow"
            return {"reason": reason, "help": "set it in the playbook, and turn the callback off", "code": 1}
    return None


def _is_implicit(arg: Any) -> bool:
    return isinstance(arg, Task) and bool(arg.implicit)


def _exit_code(request: SystemExit) -> int:
    if request.code is None or isinstance(request.code, int):
        return (request.code or 0) & 0xFF
    print(request.code, file=sys.stderr)
    return 1


def _changed_keywords(args: list[Any]) -> str:
    """A name is only shown, so a callback may change it for itself."""
    subjects = [arg for arg in args if isinstance(arg, Deferring)]
    return ", ".join(
        f"`{name.lstrip('_')}` of a {type(subject).__name__.lower()}"
        for subject in subjects
        for name in subject.changed_attributes()
        if name != "_name"
    )


def _call(plugin: Any, method: str, args: list[Any], kwargs: dict[str, Any]) -> None:
    plugin._current_task_result = next((arg for arg in args if isinstance(arg, _Result)), None)
    try:
        getattr(plugin, method)(*args, **kwargs)
    except Exception as error:  # noqa: BLE001 - the other plugins must still be told
        Display().error_as_warning(f"Callback dispatch {method!r} failed for plugin {plugin._load_name!r}.", error)
    finally:
        plugin._current_task_result = None


def finish() -> None:
    """Some plugins write their report when the process ends."""
    _plugins.clear()
    atexit._run_exitfuncs()


def _make_included(described: dict[str, Any]) -> Any:
    task = playbook.make_task(described["task"])
    playbook.note_include(described["name"], task)
    is_role = isinstance(task, IncludeRole)
    included = IncludedFile(described["name"], {}, described["vars"], task, is_role=is_role)
    included._hosts = [hosts.host(name) for name in described["hosts"]]
    return included


def _make_stats(described: dict[str, Any]) -> Any:
    hosts.inventory().remove_restriction()
    stats = AggregateStats()
    stats.custom = described["custom"]
    for host, counts in described["hosts"].items():
        stats.processed[host] = 1
        for name, count in counts.items():
            if count:
                getattr(stats, name)[host] = count
    return stats


_MAKERS: dict[str, Any] = {
    "value": lambda value: value,
    "host": hosts.host,
    "task": playbook.make_task,
    "play": playbook.begin_play,
    "playbook": playbook.make_playbook,
    "included": _make_included,
    "stats": _make_stats,
}
