"""Callback plugins: all of a run's live in one helper, and hear of its events in order."""

from __future__ import annotations

import atexit
import types
from typing import Any

from ansible.executor.stats import AggregateStats
from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.executor.task_result import CallbackTaskResult
from ansible.inventory.host import Host
from ansible.module_utils._internal import _messages
from ansible.playbook import Playbook
from ansible.playbook.included_file import IncludedFile
from ansible.playbook.play_context import PlayContext
from ansible.utils.display import Display

from . import playbook, project

try:
    from ansible.module_utils._internal._secrets_object import mask_object
except ImportError:
    mask_object = None  # Older releases of ansible-core know no secrets.

_plugins: list[Any] = []
_extra_vars: dict[str, Any] = {}
_plays: list[Any] = []


class _Manager(TaskQueueManager):
    """Just enough of the class for it to choose and load the plugins."""

    def __init__(self, stdout: str, with_others: bool) -> None:
        self._stdout_callback_name = stdout
        self._run_additional_callbacks = with_others
        self._run_tree = False
        self._loader = project.loader()
        self._variable_manager = types.SimpleNamespace(_extra_vars=_extra_vars)
        self._callback_plugins: list[Any] = []


class _Result(CallbackTaskResult):
    # These hide the properties of the base class, which read from a worker's result.
    host = _host = task = _task = result = _result = exception = warnings = deprecations = task_fields = None  # type: Any

    def __init__(self, described: dict[str, Any]) -> None:
        self._described = described
        self.host = self._host = Host(described["host"])
        self.task = self._task = _make_task(described["task"])
        self.task_fields = self.task.dump_attrs()
        self.exception = described["error"] and _messages.ErrorSummary(event=_messages.Event(msg=described["error"]))
        self.warnings = [_messages.WarningSummary(event=_messages.Event(msg=text)) for text in described["warnings"]]
        self.deprecations = [
            _messages.DeprecationSummary(event=_messages.Event(msg=text)) for text in described["deprecations"]
        ]
        values = described["values"]
        if mask_object:
            values = mask_object(values, lines_keys={"stdout": "stdout_lines", "stderr": "stderr_lines"})
        self.result = self._result = values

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
    _extra_vars.update(extra_vars)
    manager = _Manager(stdout or "ansible.builtin.default", with_others)
    manager.load_callbacks()
    served = {f"ansible.builtin.{name.rpartition('.')[2]}" for name in native}
    first, *others = manager._callback_plugins
    _plugins[:] = [first] * bool(stdout) + [plugin for plugin in others if plugin.ansible_name not in served]
    return sorted({method for plugin in _plugins for method in plugin._implemented_callback_methods})


def dispatch(method: str, args: list[list[Any]], kwargs: dict[str, Any]) -> None:
    made = [_MAKERS[kind](described) for kind, described in args]
    for plugin in _plugins:
        if plugin.disabled or (not plugin.wants_implicit_tasks and any(getattr(a, "implicit", False) for a in made)):
            continue
        if method == "v2_playbook_on_play_start":
            plugin.set_play_context(PlayContext(made[0]))
        for name in (method, "v2_on_any"):
            if name in plugin._implemented_callback_methods:
                _call(plugin, name, made, kwargs)


def _call(plugin: Any, method: str, args: list[Any], kwargs: dict[str, Any]) -> None:
    # Plugins change the results that they are given.
    own = [_Result(_copied(arg._described)) if isinstance(arg, _Result) else arg for arg in args]
    plugin._current_task_result = next((arg for arg in own if isinstance(arg, _Result)), None)
    try:
        getattr(plugin, method)(*own, **kwargs)
    except Exception as error:  # noqa: BLE001 - the other plugins must still be told
        Display().error_as_warning(f"Callback dispatch {method!r} failed for plugin {plugin._load_name!r}.", error)
    finally:
        plugin._current_task_result = None


def _copied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _copied(member) for key, member in value.items()}
    return [_copied(item) for item in value] if isinstance(value, list) else value


def finish() -> None:
    """Some plugins write their report when the process ends."""
    _plugins.clear()
    atexit._run_exitfuncs()


def _make_task(described: dict[str, Any]) -> Any:
    return playbook.make_task(described, _plays[-1] if _plays else None)


def _make_play(described: dict[str, Any]) -> Any:
    play = playbook.make_play(described)
    play._variable_manager = types.SimpleNamespace(extra_vars=_extra_vars, _extra_vars=_extra_vars)
    _plays[:] = [play]
    return play


def _make_playbook(path: str) -> Any:
    book = Playbook(project.loader())
    book._file_name = path
    book._basedir = project.loader().get_basedir()
    return book


def _make_included(described: dict[str, Any]) -> Any:
    included = IncludedFile(described["name"], {}, described["vars"], _make_task(described["task"]))
    included._hosts = [Host(name) for name in described["hosts"]]
    return included


def _make_stats(described: dict[str, Any]) -> Any:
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
    "host": Host,
    "task": _make_task,
    "play": _make_play,
    "playbook": _make_playbook,
    "result": _Result,
    "included": _make_included,
    "stats": _make_stats,
}
