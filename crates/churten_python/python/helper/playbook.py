"""ansible-core's own playbook objects, filled from the controller's description instead of from YAML."""

from __future__ import annotations

from typing import Any

from ansible.playbook.block import Block
from ansible.playbook.handler import Handler
from ansible.playbook.play import Play
from ansible.playbook.task import Task

from . import project


class Role:
    """What plugins read of a role."""

    def __init__(self, name: str, path: str, collection: str | None) -> None:
        self.name = self._role_name = name
        self._role_path = path
        self._role_collection = collection
        self._uuid = path

    def get_name(self, include_role_fqcn: bool = True) -> str:
        return f"{self._role_collection}.{self.name}" if include_role_fqcn and self._role_collection else self.name

    def get_role_path(self) -> str:
        return self._role_path

    __repr__ = __str__ = get_name


class _Described:
    """Answers from the description what a task works out from its parents and its YAML."""

    _described: dict[str, Any]

    def get_search_path(self) -> list[str]:
        return list(self._described.get("search_path", []))

    def get_path(self) -> str:
        return str(self._described.get("path") or "")

    def get_dep_chain(self) -> None:
        return None

    def copy(self, *args: Any, **kwargs: Any) -> Any:
        twin = super().copy(*args, **kwargs)  # type: ignore[misc]
        twin._described = self._described
        return twin


# The names show in `repr` and in callbacks' output.
_TASK = type("Task", (_Described, Task), {})
_HANDLER = type("Handler", (_Described, Handler), {})


def make_play(described: dict[str, Any]) -> Any:
    play = Play()
    play._loader = project.loader()
    play.from_attrs({"hosts": [], **described.get("keywords", {})})
    play._uuid = described.get("id", play._uuid)
    play.get_path = lambda: described.get("path") or ""
    return play


def make_task(described: dict[str, Any], play: Any = None) -> Any:
    task = (_HANDLER if described.get("is_handler") else _TASK)(block=Block(play=play or make_play({})))
    task._described = described
    task._loader = project.loader()
    # Reading each keyword now fixes its default, which a finished task no longer looks up.
    defaults = {name: getattr(task, name) for name in task.fattributes}
    task.from_attrs({**defaults, **described["keywords"]})
    task._uuid = described.get("id", task._uuid)
    task._resolved_action = described.get("resolved_action")
    task.implicit = described.get("is_implicit", False)
    if described.get("role"):
        task._role = Role(**described["role"])
    return task
