"""Values on the wire: JSON, in which an object whose one key starts with NUL stands for what JSON lacks."""

from __future__ import annotations

import collections.abc
import datetime
import enum
import functools
import json
from collections.abc import Callable
from typing import Any

from ansible._internal._datatag._tags import TrustedAsTemplate, VaultedValue
from ansible._internal._templating._jinja_common import Marker
from ansible._internal._templating._transform import _type_transform_mapping
from ansible._internal._templating._utils import Omit
from ansible.errors import AnsibleError
from ansible.module_utils._internal._datatag._tags import Deprecated
from ansible.parsing.vault import EncryptedString
from ansible.utils.display import Display

_TRUST = TrustedAsTemplate()
# Tagging is slow, and the same few words are most keys.
_trusted_key = functools.lru_cache(maxsize=4096)(_TRUST.tag)
_READERS: dict[str, Callable[[Any], Any]] = {
    "\0trusted": _TRUST.tag,
    "\0trusted keys": lambda members: {_trusted_key(key): value for key, value in members.items()},
    "\0decrypted": lambda pair: VaultedValue(ciphertext=pair[0]).tag(pair[1]),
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


# May give a value's form on the wire, in place of the usual one. The flag says that there is no usual one.
Substitute = Callable[[Any, bool], Any]


def _no_substitute(_value: Any, _is_needed: bool) -> None:
    return None


class Settled:
    """A value read to its end at once, as generators and lazy containers need the context that made them."""

    def __init__(self, value: Any, substitute: Substitute = _no_substitute) -> None:
        self.plain = _plain(value, substitute)


def encode(value: Any) -> str:
    return json.dumps(_plain(value, _no_substitute), separators=(",", ":"))


def copied(value: Any) -> Any:
    """New lists and dictionaries around the same members, so that comparing it with `value` later reads none of them."""
    if type(value) is dict:
        return {key: copied(member) for key, member in value.items()}
    return [copied(item) for item in value] if type(value) is list else value


def _plain(value: Any, substitute: Substitute) -> Any:
    if value is None or type(value) in (str, int, bool, float):
        return value
    if isinstance(value, Settled):
        return value.plain
    if (replacement := substitute(value, False)) is not None:
        return replacement
    if isinstance(value, Marker):
        value.trip()
    if tag := Deprecated.get_tag(value):
        removal = {"version": tag.version, "date": tag.date, "deprecator": tag.deprecator}
        Display().deprecated(tag.msg, help_text=tag.help_text, obj=value, **removal)
    if isinstance(value, EncryptedString):
        return _plain_encrypted(value)
    if isinstance(value, str):
        return _plain_text(value)
    if isinstance(value, collections.abc.Mapping):
        return _plain_mapping(value, substitute)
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
        return _plain(transform(value), substitute)
    if isinstance(value, AnsibleError):
        return {"message": str(value)}
    if isinstance(value, enum.Enum):
        return _plain(value.value, substitute)
    if isinstance(value, collections.abc.Iterable):
        return [_plain(item, substitute) for item in value if _is_kept(item, substitute)]
    if (replacement := substitute(value, True)) is not None:
        return replacement
    raise AnsibleError(f"Type {type(value).__name__!r} is unsupported for variable storage.")


def _is_kept(member: Any, substitute: Substitute) -> bool:
    return member is not Omit or substitute(member, False) is not None


def _plain_text(text: str) -> Any:
    if vaulted := VaultedValue.get_tag(text):
        return {"\0decrypted": [vaulted.ciphertext, text]}
    return {"\0trusted": text} if _TRUST.is_tagged_on(text) else text


def _plain_encrypted(value: Any) -> Any:
    try:
        return {"\0decrypted": [value._ciphertext, str(value)]}
    except AnsibleError:
        # It fails where it is read, as one in a file of variables does.
        return {"\0vault": value._ciphertext}


def _plain_mapping(mapping: collections.abc.Mapping[Any, Any], substitute: Substitute) -> Any:
    members = [(key, _plain(value, substitute)) for key, value in mapping.items() if _is_kept(value, substitute)]
    if all(isinstance(key, str) and not key.startswith("\0") for key, _ in members):
        if all(type(key) is str for key, _ in members):
            return dict(members)
        if all(_TRUST.is_tagged_on(key) for key, _ in members):
            return {"\0trusted keys": dict(members)}
    return {"\0pairs": [[_plain(key, _no_substitute), value] for key, value in members]}
