"""Runs one module in a forked copy of the warm process, and ends it as a fresh interpreter would."""

from __future__ import annotations

import atexit
import contextlib
import gc
import importlib
import io
import os
import resource
import select
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

LOADER = "ansible.module_utils._internal._ansiballz._loader"
# Closed in every child: only the server may hold the way to the controller.
server_descriptors: list[int] = []


class Outcome(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes
    # The names of the Python modules that the child had to import.
    imported: list[str]


class Interrupted(Exception):
    """The time ran out, or the controller went away. The child with this process id has been killed."""


def capture(work: Callable[[], None], watch: int | None = None, seconds: float | None = None) -> Outcome:
    """Do the work in a child. It is killed after `seconds`, or when the descriptor `watch` closes."""
    readers, writers = zip(os.pipe(), os.pipe(), os.pipe())
    pid = os.fork()
    if pid == 0:
        _be_child(work, readers, writers)
    for writer in writers:
        os.close(writer)
    try:
        stdout, stderr, imported = _drain(readers, watch, seconds)
        _, status = os.waitpid(pid, 0)
    except BaseException as error:
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(OSError):
                kill(pid, signal.SIGKILL)
        if isinstance(error, Interrupted):
            raise Interrupted(pid) from None
        raise
    finally:
        for reader in readers:
            os.close(reader)
    code = 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
    return Outcome(code, stdout, stderr, imported.decode().split())


def _drain(readers: tuple[int, ...], watch: int | None, seconds: float | None) -> list[bytes]:
    """Read until the first two pipes close. A daemon that the module forked may keep the third for ever."""
    deadline = None if seconds is None else time.monotonic() + seconds
    chunks: dict[int, list[bytes]] = {reader: [] for reader in readers}
    waiting = [*readers] if watch is None else [*readers, watch]
    while readers[0] in waiting or readers[1] in waiting:
        ready, _, _ = select.select(waiting, [], [], deadline and max(0.0, deadline - time.monotonic()))
        if not ready or watch in ready or (deadline and time.monotonic() > deadline):
            raise Interrupted
        for reader in ready:
            chunk = os.read(reader, 1 << 16)
            chunks[reader].append(chunk)
            if not chunk:
                waiting.remove(reader)
    return [b"".join(chunks[reader]) for reader in readers]


def _be_child(work: Callable[[], None], readers: tuple[int, ...], writers: tuple[int, ...]) -> NoReturn:
    status = 1
    try:
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(writers[0], 1)
        os.dup2(writers[1], 2)
        for descriptor in (*readers, *writers[:2], *server_descriptors):
            os.close(descriptor)
        server_descriptors.clear()
        pid, known = os.getpid(), len(sys.modules)
        status = _exit_status(work)
        _shut_down()
        if os.getpid() == pid and len(sys.modules) > known + 2:
            os.write(writers[2], " ".join(list(sys.modules)[known:]).encode())
    finally:
        os._exit(status)


def _exit_status(work: Callable[[], None]) -> int:
    try:
        work()
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return (request.code or 0) & 0xFF
        print(request.code, file=sys.stderr)
        return 1
    except BaseException:  # noqa: BLE001 - as the interpreter's top level does
        traceback.print_exc()
        return 1
    return 0


def _shut_down() -> None:
    """What the interpreter does at exit and a module may rely on, without tearing down the shared heap."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    # The server froze its own objects, so these are the module's alone.
    files = [
        found for found in gc.get_objects() if type(found) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
    ]
    standard: list[Any] = [sys.stdout, sys.stderr, sys.__stdout__]
    for stream in (*files, *standard):
        with contextlib.suppress(Exception):
            stream.flush()
    del files
    gc.collect()


def run_module(job: dict[str, Any], core: str, tree: str) -> None:
    """Enter the module through ansible-core's own loader, which is what lets it respawn."""
    gc.enable()
    time.tzset()
    tempfile.tempdir = None
    _limit_open_files(job["open_files"])
    _look_in(tree, core)
    loader = importlib.import_module(LOADER)
    arguments = {"json_params": job["parameters"], "module_fqn": job["module"], "modlib_path": tree}
    code = loader.run_module.__code__
    if "secrets" in code.co_varnames[: code.co_kwonlyargcount]:
        arguments["secrets"] = frozenset(job["secrets"])
    loader.run_module(profile="legacy", extensions={}, **arguments)


def run_command(command: str) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv("/bin/sh", ["/bin/sh", "-c", command])


def _limit_open_files(wanted: int) -> None:
    if wanted:
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


# The packages imported from the core tree, with their folders below it.
core_packages: list[tuple[Any, str]] = []


def _look_in(tree: str, core: str) -> None:
    """Make the packages already imported from the core tree find their other members in the module's."""
    sys.path[0] = tree
    for package, folder in core_packages:
        package.__path__[0] = tree + folder
    # A deprecation is attributed by the caller's path, which must look like part of one package.
    deprecator: Any = sys.modules.get("ansible.module_utils._internal._deprecator")
    attribute = getattr(deprecator, "_path_as_plugininfo", None)
    if attribute:
        deprecator._path_as_plugininfo = lambda path: attribute(path.replace(f"{tree}/ansible/", f"{core}/ansible/"))
