"""A filter's, test's or lookup's arguments and result, where they hold what no variable can.

Such a value crosses the wire as a stand-in: a dictionary with the key `_KEY`, whose value names the kind. It must be
trusted text, which no host can make. An object stays on its own side, and the other side asks about it by its number.
"""

from __future__ import annotations

import datetime
import numbers
from collections.abc import Callable, Iterator
from typing import Any

from ansible._internal._datatag._tags import TrustedAsTemplate
from ansible._internal._templating._jinja_common import (
    CapturedExceptionMarker,
    JinjaCallContext,
    MarkerError,
    UndefinedMarker,
    VaultExceptionMarker,
    get_first_marker_arg,
)
from ansible._internal._templating._lazy_containers import _AnsibleLazyTemplateMixin
from ansible._internal._templating._utils import LazyOptions, Omit
from ansible.errors import AnsibleTemplateError
from ansible.module_utils._internal._messages import Event
from ansible.vars.hostvars import HostVars, HostVarsVars

from . import controller, variables
from .values import Settled, copied

_KEY = "\0stand-in"
# What templates may hand back to plugins, for as long as this process lasts.
_objects: list[Any] = []

Body = Callable[[list[Any], dict[str, Any]], Any]


class Exchange:
    """The stand-ins of one call."""

    def __init__(self) -> None:
        # The controller's number for each value that stands for one of its own, by identity.
        self._numbers: dict[int, tuple[Any, int]] = {}
        self._has_markers = False
        self._has_stand_ins = False

    def call(self, plugin: Any, body: Body, args: list[Any], kwargs: dict[str, Any], has_stand_ins: bool) -> Any:
        """Runs `body` as Ansible would run the plugin, and says which arguments it has changed in place."""
        if has_stand_ins:
            args, kwargs = self.revived([args, kwargs])
        if self._has_markers:
            args = [_lazy(value) for value in args]
            kwargs = {name: _lazy(value) for name, value in kwargs.items()}
        given: dict[int | str, Any] = dict([*enumerate(args), *kwargs.items()])
        before = {place: self._content(value) for place, value in given.items() if isinstance(value, (list, dict))}
        result = self.settled(self._run(plugin, body, args, kwargs))
        changed = [
            [place, self.settled(given[place])]
            for place, content in before.items()
            if content != (self._content(given[place]) if self._has_markers else given[place])
        ]
        return {"result": result, "changed": changed, "has_stand_ins": self._has_stand_ins}

    def _run(self, plugin: Any, body: Body, args: list[Any], kwargs: dict[str, Any]) -> Any:
        """A marker that the plugin trips over is its result."""
        marker = None if getattr(plugin, "accept_args_markers", False) else get_first_marker_arg(args, kwargs)
        if marker is not None:
            return marker
        try:
            with JinjaCallContext(accept_lazy_markers=getattr(plugin, "accept_lazy_markers", False)):
                result = body(args, kwargs)
                return list(result) if isinstance(result, Iterator) else result
        except MarkerError as error:
            return error.source

    def _content(self, value: Any) -> Any:
        return self.settled(value).plain if self._has_markers else copied(value)

    def settled(self, value: Any) -> Settled:
        with JinjaCallContext(accept_lazy_markers=True):
            return Settled(value, self._stand_in)

    def _stand_in(self, value: Any, is_needed: bool) -> Any:
        described = self._describe(value, is_needed)
        if described is None:
            return None
        self._has_stand_ins = True
        kind, detail = described
        return Settled({_KEY: TrustedAsTemplate().tag(kind), "detail": detail}).plain

    def _describe(self, value: Any, is_needed: bool) -> tuple[str, Any] | None:
        if id(value) in self._numbers:
            return "held", self._numbers[id(value)][1]
        if value is Omit:
            return "omit", None
        if isinstance(value, HostVars):
            return "hostvars", None
        if isinstance(value, HostVarsVars):
            return "host", value._host
        if isinstance(value, tuple):
            return "tuple", Settled(list(value), self._stand_in)
        if isinstance(value, bytes):
            return "bytes", value
        if isinstance(value, datetime.timedelta):
            return "timedelta", value // datetime.timedelta(microseconds=1)
        # A template would take a number that it does not know for 0, and any object for true.
        if is_needed and not isinstance(value, numbers.Number) and value:
            _objects.append(value)
            return "object", [len(_objects) - 1, type(value).__name__, callable(value)]
        return None

    def revived(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.revived(item) for item in value]
        if not isinstance(value, dict):
            return value
        if TrustedAsTemplate.is_tagged_on(value.get(_KEY)):
            return self._original(value[_KEY], value["detail"])
        return {key: self.revived(member) for key, member in value.items()}

    def _original(self, kind: str, detail: Any) -> Any:
        match kind:
            case "omit":
                return Omit
            case "hostvars":
                return variables.hostvars()
            case "host":
                return variables.hostvars()[detail]
            case "tuple":
                return tuple(self.revived(detail))
            case "bytes":
                return detail.encode("utf-8", "surrogateescape")
            case "timedelta":
                return datetime.timedelta(microseconds=detail)
            case "object":
                return _objects[detail[0]]
        number, held_kind, message, ciphertext = detail
        original = _TemplateObject(self, number) if held_kind == "object" else _marker(held_kind, message, ciphertext)
        self._has_markers |= held_kind != "object"
        self._numbers[id(original)] = (original, number)
        return original


def _marker(kind: str, message: str, ciphertext: str | None) -> Any:
    if ciphertext:
        return VaultExceptionMarker(ciphertext=ciphertext, event=Event(msg=message))
    return UndefinedMarker(message) if kind == "undefined" else CapturedExceptionMarker(AnsibleTemplateError(message))


def _lazy(value: Any) -> Any:
    """Lazy containers are what trips a marker when it is read."""
    if not isinstance(value, (list, dict, tuple)):
        return value
    return _AnsibleLazyTemplateMixin._try_create(value, LazyOptions.SKIP_TEMPLATES)


class _TemplateObject:
    """A macro, a namespace, `loop` or the like, in the template that is calling the plugin."""

    __slots__ = ("_exchange", "_number")

    def __init__(self, exchange: Exchange, number: int) -> None:
        self._exchange, self._number = exchange, number

    def _ask(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        arguments = self._exchange.settled([list(args), kwargs])
        answer = controller.ask("object", number=self._number, operation=operation, arguments=arguments)
        return self._exchange.revived(answer)

    def __getattr__(self, name: str) -> Any:
        found = [] if name.startswith("_") else self._ask("attribute", name)
        if not found:
            raise AttributeError(name)
        return found[0]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._ask("call", *args, **kwargs)

    def __repr__(self) -> str:
        return str(self._ask("text"))
