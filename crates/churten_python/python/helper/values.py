"""Values on the wire: JSON, in which an object whose one key starts with NUL stands for what JSON lacks."""

from __future__ import annotations

import collections.abc
import datetime
import enum
import json
from collections.abc import Callable
from typing import Any

from ansible._internal._datatag._tags import TrustedAsTemplate
from ansible._internal._templating._jinja_common import Marker
from ansible._internal._templating._transform import _type_transform_mapping
from ansible._internal._templating._utils import Omit
from ansible.errors import AnsibleError
from ansible.module_utils._internal._datatag._tags import Deprecated
from ansible.parsing.vault import EncryptedString
from ansible.utils.display import Display

_TRUST = TrustedAsTemplate()
_READERS: dict[str, Callable[[Any], Any]] = {
    "\0trusted": _TRUST.tag,
    "\0pairs": dict,
    "\0date": datetime.date.fromisoformat,
    "\0datetime": datetime.datetime.fromisoformat,
    "\0vault": lambda ciphertext: EncryptedString(ciphertext=ciphertext),
}


def _read_object(members: dict[str, Any]) -> Any:
    if len(members) == 1:
        [(key, value)] = members.items()
        if key in _READERS:
            return _READERS[key](value)
    return members


decode = json.JSONDecoder(object_hook=_read_object).decode


class Settled:
    """A value read to its end at once, as generators and lazy containers need the context that made them."""

    def __init__(self, value: Any) -> None:
        self.plain = _plain(value)


def encode(value: Any) -> str:
    return json.dumps(_plain(value), separators=(",", ":"))


def _plain(value: Any) -> Any:
    if value is None or type(value) in (str, int, bool, float):
        return value
    if isinstance(value, Settled):
        return value.plain
    if isinstance(value, Marker):
        value.trip()
    if tag := Deprecated.get_tag(value):
        removal = {"version": tag.version, "date": tag.date, "deprecator": tag.deprecator}
        Display().deprecated(tag.msg, help_text=tag.help_text, obj=value, **removal)
    if isinstance(value, EncryptedString):
        return str(value)
    if isinstance(value, str):
        return {"\0trusted": value} if _TRUST.is_tagged_on(value) else value
    if isinstance(value, collections.abc.Mapping):
        return _plain_mapping(value)
    if isinstance(value, (bytes, bytearray)):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, (int, float)):
        return value
    if isinstance(value, datetime.datetime):
        return {"\0datetime": value.isoformat()}
    if isinstance(value, datetime.date):
        return {"\0date": value.isoformat()}
    if isinstance(value, datetime.time):
        return value.isoformat()
    if transform := _type_transform_mapping.get(type(value)):
        return _plain(transform(value))
    if isinstance(value, AnsibleError):
        return {"message": str(value)}
    if isinstance(value, enum.Enum):
        return _plain(value.value)
    if isinstance(value, collections.abc.Iterable):
        return [_plain(item) for item in value if item is not Omit]
    raise AnsibleError(f"Type {type(value).__name__!r} is unsupported for variable storage.")


def _plain_mapping(mapping: collections.abc.Mapping[Any, Any]) -> Any:
    members = [(key, _plain(value)) for key, value in mapping.items() if value is not Omit]
    if all(isinstance(key, str) and not key.startswith("\0") for key, _ in members):
        return dict(members)
    return {"\0pairs": [[_plain(key), value] for key, value in members]}
