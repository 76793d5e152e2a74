"""A helper's main loop, and the table of what the controller may call."""

from __future__ import annotations

import importlib
import os
import socket
import sys
import traceback
from typing import Any, NoReturn

import ansible
from ansible._internal._errors._error_factory import ControllerEventFactory
from ansible._internal._templating._errors import AnsibleTemplatePluginLoadError, AnsibleTemplatePluginNotFoundError
from ansible.errors import AnsibleConnectionFailure, AnsibleUndefinedVariable
from ansible.module_utils._internal._event_utils import format_event_brief_message
from ansible.module_utils._internal._traceback import TracebackEvent, is_traceback_enabled
from jinja2 import UndefinedError

from . import controller, project, templating

# Each is a function of one of this package's modules, which is imported when first called.
CALLS = {
    "find function": ("templating", "find_function"),
    "function": ("templating", "call_function"),
    "lookup": ("templating", "lookup"),
    "action": ("actions", "run"),
    "inventory": ("inventory", "parse"),
    "vars": ("inventory", "plugin_vars"),
    "cache": ("cache", "use"),
    "load callbacks": ("callbacks", "load"),
    "callback": ("callbacks", "dispatch"),
    "finish": ("callbacks", "finish"),
}


def serve(line: socket.socket) -> NoReturn:
    controller.connect(line)
    # What a plugin's subprocess prints would bypass the masking of secrets.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    while True:
        call = controller.receive()
        try:
            value = _perform(call)
            _flush()
            controller.send("return", value=value)
        except BaseException as error:  # noqa: BLE001 - even `sys.exit` only fails the task
            _flush()
            controller.send("raise", **_describe(error))


def _perform(call: dict[str, Any]) -> Any:
    if "configure" in call:
        project.configure(**call["configure"])
    if "look_in" in call:
        project.look_in(**call["look_in"])
        templating.forget_functions()
    module, function = CALLS[call["call"]]
    return getattr(importlib.import_module(f".{module}", __package__), function)(**call["arguments"])


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()


def _describe(error: BaseException) -> dict[str, Any]:
    if not isinstance(error, Exception):
        return {"message": f"the plugin raised {error!r}", "place": _place(error)}
    event = ControllerEventFactory.from_exception(error, False)
    return {
        "message": format_event_brief_message(event),
        "help": event.help_text,
        "category": _category(error),
        "place": _place(error),
        "is_sensitive": _hides_source(error),
    }


def _hides_source(error: BaseException) -> bool:
    """Whether the error, or any that led to it, was raised with `show_content=False`."""
    seen: list[BaseException] = [error]
    for found in seen:
        causes = (found.__cause__, found.__context__, vars(found).get("orig_exc"), *getattr(found, "exceptions", ()))
        seen.extend(cause for cause in causes if isinstance(cause, BaseException) and cause not in seen)
    return any(getattr(found, "_show_content", True) is False for found in seen)


def _place(error: BaseException) -> str | None:
    """Where the plugin raised, or the whole traceback if that is asked for."""
    if is_traceback_enabled(TracebackEvent.ERROR):
        return "".join(traceback.format_exception(error))
    while error.__cause__:
        error = error.__cause__
    core = os.path.dirname(ansible.__file__) + os.sep
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(("<", core))
    ]
    return f"{type(error).__name__} was raised at {frames[-1].filename}:{frames[-1].lineno}" if frames else None


def _category(error: BaseException | None) -> str:
    if isinstance(error, (AnsibleTemplatePluginLoadError, AnsibleTemplatePluginNotFoundError)):
        return "unloadable"
    if isinstance(error, (AnsibleUndefinedVariable, UndefinedError)):
        return "undefined"
    while error and not isinstance(error, AnsibleConnectionFailure):
        error = error.__cause__
    return "unreachable" if error else "failed"
