"""Undefined values, failures and `omit` in a plugin's arguments, which cross the wire as stand-ins."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ansible._internal._datatag._tags import TrustedAsTemplate
from ansible._internal._templating._jinja_common import (
    CapturedExceptionMarker,
    JinjaCallContext,
    Marker,
    MarkerError,
    UndefinedMarker,
    get_first_marker_arg,
)
from ansible._internal._templating._lazy_containers import _AnsibleLazyTemplateMixin
from ansible._internal._templating._utils import LazyOptions, Omit
from ansible.errors import AnsibleTemplateError

from .values import Settled

_KEY = "\0stand-in"

Body = Callable[[list[Any], dict[str, Any]], Any]


def call(plugin: Any, described: list[list[str]], args: list[Any], kwargs: dict[str, Any], body: Body) -> Settled:
    """Runs `body` as Ansible would run the plugin: a marker that it trips over is its result."""
    if not described:
        return Settled(body(args, kwargs))
    originals = [_original(kind, message) for kind, message in described]
    args = [_lazy(_revived(value, originals)) for value in args]
    kwargs = {name: _lazy(_revived(value, originals)) for name, value in kwargs.items()}
    result = None if getattr(plugin, "accept_args_markers", False) else get_first_marker_arg(args, kwargs)
    if result is None:
        try:
            with JinjaCallContext(accept_lazy_markers=getattr(plugin, "accept_lazy_markers", False)):
                result = body(args, kwargs)
                result = list(result) if isinstance(result, Iterator) else result
        except MarkerError as error:
            result = error.source
    with JinjaCallContext(accept_lazy_markers=True):
        return Settled(_replaced(result, {id(original): index for index, original in enumerate(originals)}))


def _original(kind: str, message: str) -> Any:
    if kind == "omit":
        return Omit
    return UndefinedMarker(message) if kind == "undefined" else CapturedExceptionMarker(AnsibleTemplateError(message))


def _lazy(value: Any) -> Any:
    """Lazy containers are what trips a marker when it is read."""
    return _AnsibleLazyTemplateMixin._try_create(value, LazyOptions.SKIP_TEMPLATES)


def _revived(value: Any, originals: list[Any]) -> Any:
    if isinstance(value, list):
        return [_revived(item, originals) for item in value]
    if not isinstance(value, dict):
        return value
    if TrustedAsTemplate.is_tagged_on(value.get(_KEY)):
        return originals[int(value[_KEY])]
    return {key: _revived(member, originals) for key, member in value.items()}


def _replaced(value: Any, positions: dict[int, int]) -> Any:
    if id(value) in positions:
        return {_KEY: TrustedAsTemplate().tag(str(positions[id(value)]))}
    if isinstance(value, Marker):
        return value
    if isinstance(value, Mapping):
        return {key: _replaced(member, positions) for key, member in value.items()}
    return [_replaced(item, positions) for item in value] if isinstance(value, (list, tuple)) else value
