"""ansible-core's own playbook objects, filled from the controller's description.

What the controller knows is there at once. The rest is deferred to `written`, which reads the files again.
"""

from __future__ import annotations

import copy
import functools
import os
import types
from typing import Any

from ansible._internal import _task
from ansible._internal._datatag._tags import Origin
from ansible.playbook import Playbook
from ansible.playbook.block import Block
from ansible.playbook.handler import Handler
from ansible.playbook.play import Play
from ansible.playbook.role import Role
from ansible.playbook.role_include import IncludeRole
from ansible.playbook.task import Task
from ansible.playbook.task_include import TaskInclude

from . import controller, hosts, project, values, written
from .deferred import Deferring

# The loader is among them since it remembers the play's files, which some callbacks list.
_WRITTEN_IN_PLAY = (
    *("_pre_tasks", "_tasks", "_post_tasks", "_handlers", "_roles", "role_cache"),
    *("_vars_prompt", "_module_defaults", "_ds", "_loader"),
)

# The latest task to have included each file or role.
_includes: dict[str, Any] = {}
_plays: dict[int | None, Any] = {}


class _DescribedTask(Deferring):
    """Answers from the description what a task works out from its parents."""

    _described: dict[str, Any]

    def get_search_path(self) -> list[str]:
        return list(self._described["search_path"])

    def get_vars(self) -> dict[str, Any]:
        return dict(self._described["all_vars"])

    def get_include_params(self) -> dict[str, Any]:
        return dict(self._described["include_params"])

    def get_dep_chain(self) -> list[Any] | None:
        return [_make_role(role, self._described["play"]) for role in self._described["roles"]] or None

    def copy(self, exclude_parent: bool = False, exclude_tasks: bool = False) -> Any:
        twin: Any = copy.copy(self)
        for name in _fields(type(self)) & vars(self).keys():
            setattr(twin, name, copy.copy(getattr(self, name)))
        if exclude_parent:
            twin._parent = None
        return twin


# The names show in `repr` and in callbacks' output.
_TASKS: dict[str, Any] = {
    kind.__name__: type(kind.__name__, (_DescribedTask, kind), {}) for kind in (Task, Handler, TaskInclude, IncludeRole)
}
_PLAYBOOK, _PLAY, _BLOCK, _ROLE = (type(kind.__name__, (Deferring, kind), {}) for kind in (Playbook, Play, Block, Role))


def _fields(kind: Any) -> frozenset[str]:
    """The attributes in which keywords are kept."""
    return frozenset(f"_{name}" for name in kind.fattributes)


def _fill(made: Any, described: dict[str, Any], keywords: dict[str, Any]) -> None:
    made._loader, made._variable_manager = project.loader(), hosts.variable_manager()
    made._number, made._uuid = described["number"], described["id"]
    made._finalized = made._squashed = True
    if place := described["place"]:
        made._origin = Origin(path=os.path.abspath(place[0]), line_num=place[1], col_num=place[2])
    # Reading each keyword now fixes its default.
    defaults = {name: getattr(made, name) for name in made.fattributes}
    made.from_attrs({**defaults, **values.copied(keywords)})


def make_playbook(described: dict[str, Any]) -> Any:
    book = _PLAYBOOK(project.loader())
    book._file_name, book._basedir = described["path"], os.path.dirname(os.path.abspath(described["path"]))
    book.defer(["_entries"], lambda: types.SimpleNamespace(_entries=[play(number) for number in described["plays"]]))
    book.watch(["_entries"])
    return book


def begin_play(running: dict[str, Any]) -> Any:
    """A play as one batch of hosts runs it."""
    _plays.pop(running["number"], None)
    made = play(running["number"])
    made.from_attrs(running["keywords"])
    made.watch(_fields(Play))
    hosts.inventory().restrict_to_hosts([hosts.host(name) for name in running["batch"]])
    return made


def play(number: int | None) -> Any:
    if number not in _plays:
        made = _plays[number] = _PLAY()
        if number is not None:
            described = _describe_play(number)
            _fill(made, described, described["keywords"])
            made.defer(_WRITTEN_IN_PLAY, lambda: _written_play(number))
    return _plays[number]


@functools.cache
def _describe_play(number: int) -> Any:
    return controller.ask("play", play=number)


@functools.cache
def _written_play(number: int | None) -> Any:
    return Play() if number is None else written.load_play(_describe_play(number))


@functools.cache
def _describe_task(number: int) -> Any:
    return controller.ask("task", task=number)


def make_task(running: dict[str, Any]) -> Any:
    """`running` has the task's number, and those keywords that are known to differ from how they are written."""
    described = _describe_task(running["number"])
    roles = described["roles"]
    role = _make_role(roles[-1], described["play"]) if roles else None
    task = _TASKS[described["kind"]](block=_make_block(described, role), role=role)
    task._described, task.implicit = described, described["is_implicit"]
    _fill(task, described, {**described["keywords"], **running["keywords"]})
    task._resolved_action = running["resolved_action"]
    if described["kind"] == "IncludeRole":
        task._role_name = task.args.get("name")
    if described["register"]:
        task.register = _register(described["register"])
    task.get_play()._action_groups.update(described["action_groups"])
    task.defer(["_ds", "_vars"], lambda: _as_written(described))
    templated = [f"_{name}" for name in described["templated"] if name not in running["keywords"]]
    if templated and running.get("host"):
        task.defer(templated, lambda: _as_rendered(described, running["host"]))
    task.watch(_fields(type(task)))
    return task


def _register(expressions: dict[str, str | None]) -> Any:
    whole = getattr(_task, "POLYMORPHIC_RESULT_EXPRESSION", None)
    if whole is None:
        return next(iter(expressions))  # Older releases of ansible-core register one name.
    return {name: expression or whole for name, expression in expressions.items()}


def _as_written(described: dict[str, Any]) -> Any:
    mapping = None if described["is_implicit"] else written.mapping_at(described["place"])
    # A task that nobody wrote, such as the gathering of facts, stands where its play does.
    if mapping is None or "hosts" in mapping:
        return types.SimpleNamespace(_vars={})
    return types.SimpleNamespace(_ds=mapping, _vars=dict(mapping.get("vars") or {}))


def _as_rendered(described: dict[str, Any], host: str) -> Any:
    rendered = controller.ask("keywords", play=described["play"], task=described["number"], host=host)
    return types.SimpleNamespace(**{f"_{name}": value for name, value in rendered.items()})


def note_include(name: str, task: Any) -> None:
    _includes[name] = task


def _make_block(described: dict[str, Any], role: Any) -> Any:
    def around() -> Any:
        path = described["place"] and described["place"][0]
        include = _includes.get(path) or (role and _includes.get(role.get_name()))
        return written.block_around(described, _written_play(described["play"]), role, include)

    block = _BLOCK(play=play(described["play"]), role=role)
    block._loader, block._variable_manager = project.loader(), hosts.variable_manager()
    known = {"_play", "_role", "_loader", "_variable_manager"}
    block.defer({*vars(block), *_fields(Block), "_ds"} - known, around)
    return block


def _make_role(described: dict[str, Any], play_number: int | None) -> Any:
    role = _ROLE(play=play(play_number))
    known = {
        "_role_name": described["name"],
        "_role_path": described["path"],
        "_role_collection": described["collection"],
        "_role_params": described["params"],
        "_vars": described["vars"],
        "_uuid": described["id"],
        "_loader": project.loader(),
        "_variable_manager": hosts.variable_manager(),
    }
    vars(role).update(known)
    deferred = {*vars(role), *_fields(Role)} - {*known, "_play", "_hash"}
    role.defer(deferred, lambda: written.load_role(described, _written_play(play_number)))
    return role
