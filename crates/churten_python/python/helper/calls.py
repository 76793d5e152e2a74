"""The loop of the main process and of a worker, and the table of what the controller may call."""

from __future__ import annotations

import atexit
import contextvars
import gc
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

from . import children, controller, lifeline, preloading, process_state, project

# Each is a function of one of this package's modules, which is imported when first called.
CALLS = {
    "fork": ("calls", "fork_worker"),
    "find function": ("templating", "find_function"),
    "function": ("templating", "call_function"),
    "lookup": ("templating", "lookup"),
    "object": ("templating", "use_object"),
    "action": ("actions", "run"),
    "disconnect": ("actions", "disconnect"),
    "disconnect devices": ("lifeline", "end"),
    "reset device": ("persistent", "reset"),
    "inventory": ("inventory", "parse"),
    "vars": ("inventory", "plugin_vars"),
    "cache": ("cache", "use"),
    "load callbacks": ("callbacks", "load"),
    "callback": ("callbacks", "dispatch"),
    "finish": ("callbacks", "finish"),
}

# The socket over which the main process is handed the line of each worker.
_handover: socket.socket


def be_main(line: socket.socket, handover: socket.socket) -> NoReturn:
    global _handover
    _handover = handover
    handover.set_inheritable(False)
    controller.connect(line, _respond)
    # What a plugin's subprocess prints would bypass the masking of secrets.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    lifeline.begin()
    _serve()


def fork_worker(preload: list[list[str]]) -> None:
    [descriptor] = socket.recv_fds(_handover, 1, 1)[1]
    with socket.socket(fileno=descriptor) as line:
        line.set_inheritable(False)
        preloading.bring_up_to_date(preload)
        _flush()
        if children.fork():
            return
        try:
            # Otherwise its first collection would touch, and so copy, all of the memory that it shares.
            gc.freeze()
            _handover.close()
            controller.connect(line, _respond)
            lifeline.begin_worker()
            process_state.begin_worker()
            preloading.begin_worker()
            # The main process may be in the middle of a template.
            contextvars.Context().run(_serve)
        finally:
            os._exit(0)


def _serve() -> NoReturn:
    controller.serve()
    atexit._run_exitfuncs()
    children.outlive()
    os._exit(0)


def _respond(call: dict[str, Any]) -> None:
    try:
        value = _perform(call)
        _flush()
        controller.conclude("return", value=value, used=preloading.newly_used())
    except BaseException as error:  # noqa: BLE001 - even `sys.exit` only fails the task
        _flush()
        controller.conclude("raise", **_describe(error))


def _perform(call: dict[str, Any]) -> Any:
    if "configure" in call:
        project.configure(**call["configure"])
        process_state.begin()
    if "look_in" in call and project.look_in(**call["look_in"]):
        preloading.load_again()
    if "base" in call:
        project.loader().set_basedir(call["base"])
    module, function = CALLS[call["call"]]
    return getattr(importlib.import_module(f".{module}", __package__), function)(**call["arguments"])


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()


def _describe(error: BaseException) -> dict[str, Any]:
    if not isinstance(error, Exception):
        return {"message": f"the plugin raised {type(error).__name__}", "place": _place(error)}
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
