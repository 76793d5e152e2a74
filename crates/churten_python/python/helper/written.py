"""Plays and tasks as they are written, read again by ansible-core's own parser.

The controller keeps no blocks, and nothing of a task's YAML. Few plugins look at those, so they are read from the
files only then, and matched with the controller's tasks by where they stand.
"""

from __future__ import annotations

import collections
import contextlib
import os
from collections.abc import Iterator
from typing import Any

from ansible._internal._datatag._tags import Origin
from ansible.errors import AnsibleError
from ansible.playbook.block import Block
from ansible.playbook.helpers import load_list_of_blocks
from ansible.playbook.play import Play
from ansible.playbook.role import Role
from ansible.playbook.role.include import RoleInclude

from . import controller, hosts, project

# A file, a line and a column.
Place = list[Any]

_TASK_LISTS = ("pre_tasks", "tasks", "post_tasks", "handlers", "block", "rescue", "always")


@contextlib.contextmanager
def _reading(what: str, base: str | None = None) -> Iterator[None]:
    loader = project.loader()
    before = loader.get_basedir()
    loader.set_basedir(base or before)
    try:
        with controller.without_warnings():
            yield
    except Exception as error:
        # An AttributeError would pass for a keyword that is not set.
        raise AnsibleError(f"Cannot read {what} again for a plugin.") from error
    finally:
        loader.set_basedir(before)


def _contents(path: str) -> Any:
    return project.loader().load_from_file(path, unsafe=True, trusted_as_template=True)


def _mappings(items: Any) -> Iterator[dict[str, Any]]:
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict):
            yield item
            for name in _TASK_LISTS:
                yield from _mappings(item.get(name))


def mapping_at(place: Place | None) -> dict[str, Any] | None:
    """The YAML of the play or task that begins there."""
    if not place or not os.path.isfile(place[0]):
        return None
    path, line, column = place
    with _reading(path):
        origins = [(Origin.get_tag(mapping), mapping) for mapping in _mappings(_contents(path))]
    on_line = [(abs(origin.col_num - column), mapping) for origin, mapping in origins if origin.line_num == line]
    return min(on_line, key=lambda found: found[0])[1] if on_line else None


def load_play(described: dict[str, Any]) -> Any:
    play = Play()
    play._number, play._loader, play._variable_manager = described["number"], project.loader(), hosts.variable_manager()
    if mapping := mapping_at(described["place"]):
        with _reading(described["place"][0], described["base"]):
            play.load_data(mapping, variable_manager=hosts.variable_manager(), loader=project.loader())
        _give_ids(play)
    play._uuid = described["id"]
    # Reading each keyword fixes its default.
    play.dump_attrs()
    return play


def _give_ids(play: Any) -> None:
    """A plugin that has listed the play's tasks knows them again when it is told that they start."""
    ids: dict[tuple[str, int] | None, list[str]] = collections.defaultdict(list)
    for (path, line, _), uuid in controller.ask("tasks of play", play=play._number):
        ids[os.path.realpath(path), line].append(uuid)
    for task in tasks_of(play):
        if waiting := ids.get(_line_of(task)):
            task._uuid = waiting.pop(0)


def _line_of(task: Any) -> tuple[str, int] | None:
    origin = task._origin
    return (os.path.realpath(origin.path), origin.line_num) if origin and origin.path else None


def tasks_of(play: Any) -> Iterator[Any]:
    roles = [role for listed in play.roles for role in (*listed.get_all_dependencies(), listed)]
    yield from _tasks_in(play.pre_tasks)
    yield from _tasks_in(block for role in roles if not role.from_include for block in role._task_blocks)
    yield from _tasks_in([*play.tasks, *play.post_tasks])
    yield from _tasks_in([*(block for role in roles for block in role._handler_blocks), *play.handlers])


def _tasks_in(steps: Any) -> Iterator[Any]:
    for step in steps:
        if isinstance(step, Block):
            yield from _tasks_in([*step.block, *step.rescue, *step.always])
        else:
            yield step


def block_around(described: dict[str, Any], play: Any, role: Any, include: Any) -> Any:
    """The parent of a task. One that the play does not have was brought in by `include`, from a file of tasks."""
    if not described["place"] or described["is_implicit"]:
        return Block(play=play)
    path, line, _ = described["place"]
    here = (os.path.realpath(path), line)
    found = [task for task in tasks_of(play) if _line_of(task) == here]
    if not found and os.path.isfile(path) and not _is_playbook(path):
        with _reading(path):
            blocks = load_list_of_blocks(
                _contents(path),
                play,
                role=role,
                task_include=include,
                use_handlers=described["kind"] == "Handler",
                variable_manager=hosts.variable_manager(),
                loader=project.loader(),
            )
        found = [task for task in _tasks_in(blocks) if _line_of(task) == here]
    found.sort(key=lambda task: task._uuid != described["id"])
    return found[0]._parent if found else Block(play=play)


def _is_playbook(path: str) -> bool:
    return any("hosts" in mapping for mapping in _contents(path) if isinstance(mapping, dict))


def load_role(described: dict[str, Any], play: Any) -> Any:
    with _reading(f"the role {described['name']}"):
        arguments = {"variable_manager": hosts.variable_manager(), "loader": project.loader()}
        name = f"{described['collection']}.{described['name']}" if described["collection"] else described["path"]
        return Role.load(RoleInclude.load({"role": name}, play=play, **arguments), play)
