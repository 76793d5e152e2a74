"""What plugins do to their process that the rest of a run would see, were it the same process as in Ansible."""

from __future__ import annotations

import dataclasses
import os
from typing import Any

from . import project, values


@dataclasses.dataclass
class Snapshot:
    environment: dict[bytes, bytes]
    umask: int
    directory: str | None

    @classmethod
    def take(cls) -> Snapshot:
        umask = os.umask(0o077)
        os.umask(umask)
        try:
            directory = os.getcwd()
        except OSError:
            directory = None
        # Reading `os.environ` item by item would cost more than most calls.
        return cls(dict(vars(os.environ)["_data"]), umask, directory)

    def restore(self) -> None:
        os.environb.clear()
        os.environb.update(self.environment)
        os.umask(self.umask)
        if self.directory:
            os.chdir(self.directory)


# What the controller knows. A worker's extra variables are its own, and are not reported.
_reported: Snapshot | None = None
_reported_extra_vars: dict[str, Any] | None = None


def begin() -> None:
    global _reported, _reported_extra_vars
    _reported, _reported_extra_vars = Snapshot.take(), values.copied(project.extra_vars())


def begin_worker() -> None:
    global _reported, _reported_extra_vars
    _reported, _reported_extra_vars = Snapshot.take(), None


def changes() -> dict[str, Any]:
    """What is different since the last time that this was asked."""
    global _reported, _reported_extra_vars
    if _reported is None:
        return {}
    found: dict[str, Any] = {}
    before, now = _reported, Snapshot.take()
    _reported = now
    if now.environment != before.environment:
        names = {*before.environment, *now.environment}
        different = [name for name in names if before.environment.get(name) != now.environment.get(name)]
        found["environment"] = [[name, now.environment.get(name)] for name in different]
    if now.umask != before.umask:
        found["umask"] = now.umask
    if _reported_extra_vars is not None and (current := project.extra_vars()) != _reported_extra_vars:
        known, _reported_extra_vars = _reported_extra_vars, values.copied(current)
        found["extra_vars"] = {
            name: value for name, value in current.items() if name not in known or [known[name]] != [value]
        }
        found["dropped_extra_vars"] = [name for name in known if name not in current]
    return found
