"""A task's variables as plugins expect them, a dict of raw definitions, fetched one at a time."""

from __future__ import annotations

import collections.abc
import copy
from collections.abc import Iterator
from typing import Any

from ansible._internal._templating import _jinja_bits, _lazy_containers
from ansible._internal._templating._utils import TemplateContext
from ansible.vars.hostvars import HostVars

from . import controller, project

_MISSING = object()
_DICT: Any = dict


class Variables(collections.abc.MutableMapping[str, Any], _DICT):
    """The variables of the task ("task"), of its connection ("target"), or of a host by name.

    It is a dict because plugins check for one.
    """

    def __init__(self, source: str = "task", host: str | None = None) -> None:
        self._source = {"source": source, "host": host}
        self._names: list[str] | None = None
        self._known: dict[str, Any] = {}
        # Code in C, such as the JSON encoder, takes a dict that holds nothing itself for an empty one.
        _DICT.__setitem__(self, "", None)

    def _fetch(self, name: str) -> Any:
        if name not in self._known:
            self._known[name] = self._from_controller(name)
        return self._known[name]

    def _from_controller(self, name: str) -> Any:
        if not isinstance(name, str):
            return _MISSING
        if self._source["host"] is None and name == "hostvars":
            return hostvars()
        if self._source["host"] is None and name == "vars":
            others = self.copy()
            others["vars"] = _MISSING
            return others
        found = controller.ask("variable", name=name, **self._source)
        return found[0] if found else _MISSING

    def __getitem__(self, name: str) -> Any:
        value = self._fetch(name)
        if value is _MISSING:
            raise KeyError(name)
        return value

    def __setitem__(self, name: str, value: Any) -> None:
        self._known[name] = value

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self._known[name] = _MISSING

    def __iter__(self) -> Iterator[str]:
        if self._names is None:
            self._names = controller.ask("variable names", **self._source)
        names = dict.fromkeys([*self._names, *self._known])
        return iter([name for name in names if self._known.get(name) is not _MISSING])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return repr(dict(self.items()))

    def copy(self) -> Variables:
        twin = Variables()
        twin._source, twin._names, twin._known = self._source, self._names, self._known.copy()
        return twin

    __copy__ = copy

    def __reduce__(self) -> Any:
        return dict, ({name: value for name, value in self.items() if name != "hostvars"},)

    def __deepcopy__(self, memo: dict[int, Any]) -> Variables:
        twin = self.copy()
        for name, value in self._known.items():
            if value is not _MISSING:
                twin[name] = copy.deepcopy(value, memo)
        return twin

    def __or__(self, other: Any) -> Any:
        twin = self.copy()
        twin.update(other)
        return twin

    def __ror__(self, other: Any) -> Any:
        twin = self.copy()
        twin.update({name: value for name, value in other.items() if name not in self})
        return twin


def hostvars() -> Any:
    return HostVars(inventory=_Hosts(), variable_manager=_Hosts(), loader=project.loader())


class _Hosts:
    """As much of an inventory and of a variable manager as `hostvars` uses."""

    @property
    def hosts(self) -> list[str]:
        names: list[str] = controller.ask("hosts")
        return names

    def get_host(self, name: str) -> str | None:
        return name if isinstance(name, str) and "inventory_hostname" in self.get_vars(name) else None

    def get_vars(self, host: str, **_: Any) -> Variables:
        return Variables("host", host)


class _Rendered(collections.abc.Mapping[str, Any]):
    """Variables as one run of a template sees them."""

    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self._engine = TemplateContext.current().templar
        self._seen: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._seen:
            self._seen[name] = self._engine.template(self._variables[name])
        return self._seen[name]

    def __contains__(self, name: object) -> bool:
        return name in self._variables

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)


def _teach_templates() -> None:
    """ansible-core's templates know mappings by exact type, and would read every variable of an unknown one."""
    layers_of = _jinja_bits._flatten_and_lazify_vars

    def layers(mapping: Any) -> Any:
        if isinstance(mapping, Variables):
            return [_Rendered(mapping)]
        return [mapping] if isinstance(mapping, _Rendered) else layers_of(mapping)

    _jinja_bits._flatten_and_lazify_vars = layers
    count_as_dict(Variables)


def count_as_dict(kind: type) -> None:
    lazy_types = _lazy_containers._AnsibleLazyTemplateMixin._dispatch_types
    lazy_types[kind] = lazy_types[dict]


_teach_templates()
