"""Objects of ansible-core whose costly attributes are worked out only when a plugin reads them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

from . import values


class Deferring:
    """A mix-in. Python asks `__getattr__` only for what the object does not have."""

    def defer(self, names: Iterable[str], source: Callable[[], Any]) -> None:
        """Takes these attributes from the object that `source` gives, which is called at most once."""
        source = functools.cache(source)
        own = vars(self)
        own["_sources"] = {**own.get("_sources", {}), **dict.fromkeys(names, source)}
        for name, deferred_to in own["_sources"].items():
            if deferred_to is source:
                own.pop(name, None)

    def __getattr__(self, name: str) -> Any:
        own = vars(self)
        source = own.get("_sources", {}).get(name)
        if source is None:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        value = own[name] = getattr(source(), name)
        if name in own.get("_watched", ()):
            own["_as_given"] = {**own["_as_given"], name: values.copied(value)}
        return value

    def watch(self, names: Iterable[str]) -> None:
        """Remembers these attributes as they are, for `changed_attributes`."""
        own = vars(self)
        own["_watched"] = frozenset(names)
        own["_as_given"] = {name: values.copied(own[name]) for name in own["_watched"] if name in own}

    def changed_attributes(self) -> list[str]:
        own = vars(self)
        given = own.get("_as_given", {})
        present = [name for name in own.get("_watched", ()) if name in own]
        return sorted(name for name in present if name not in given or [given[name]] != [own[name]])
