"""Imports in the main process what tasks need, so that no worker spends its time on that.

Ansible imports most plugins in each worker. Three things keep that from showing. The file of a lookup, connection or
become plugin is forgotten again at once, so that each worker runs it, and finds only what it imports ready. An import
that changes the environment, the directory or the umask is undone, and left to the workers. And once a file has been
edited or a package installed, all of the plugins' code is forgotten.

Ansible's own main process imports action plugins, and never reads them again. So does this one.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import sys
import sysconfig
from typing import Any

import ansible
from ansible import constants
from ansible.plugins import loader as loaders
from ansible.utils.collection_loader import _collection_finder

from .process_state import Snapshot

_FUNCTIONS = ("filter", "test")
_RUN_BY_EACH_WORKER = ("lookup", "connection", "become", "shell", "cliconf", "terminal", "httpapi", "netconf")
_LIBRARIES = (sysconfig.get_path("stdlib") + os.sep, os.path.dirname(ansible.__file__) + os.sep)
# Importing these prints, or takes over the terminal.
_NEVER_IMPORTED = {"antigravity", "this", "readline", "rlcompleter", "tkinter"}

# By kind and name, with whether it is loaded. The kind "import" is a module of Python's or of ansible-core's.
_wanted: dict[tuple[str, str], bool] = {}
_functions: dict[tuple[str, str], Any] = {}
# The modules of plugins' code that were imported here, and the plugins whose options were read.
_imported: dict[str, Any] = {}
_configured: set[tuple[str, str]] = set()
# The files and directories that these come from.
_stamps: dict[str, tuple[int, ...]] = {}
# In a worker, what it has had to load by itself, and how many of its modules have been looked at.
_used: list[tuple[str, str]] = []
_modules_seen: int | None = None

# ansible-core keeps no compiled files of collections, and would compile a plugin's own file again in each worker.
_collection_finder.compile = functools.cache(compile)


def function(kind: str, name: str) -> Any:
    """A filter or test. Finding one of a collection goes through all of that collection's."""
    if (kind, name) not in _functions:
        _functions[kind, name] = _loader(kind).get(name)
    return _functions[kind, name]


def load_again() -> None:
    """Names may mean other plugins from now on."""
    _functions.clear()
    _wanted.update(dict.fromkeys(_wanted, False))


def bring_up_to_date(wanted: list[list[str]]) -> None:
    edited = [path for path, stamp in _stamps.items() if _stamp(path) != stamp]
    if edited:
        _forget_all(edited)
    for kind, name in wanted:
        _wanted.setdefault((kind, name), False)
    for (kind, name), is_loaded in list(_wanted.items()):
        if not is_loaded:
            _wanted[kind, name] = True
            _preload(kind, name)


def _loader(kind: str) -> Any:
    return getattr(loaders, f"{kind}_loader")


def _preload(kind: str, name: str) -> None:
    if kind in ("import", "action"):
        _load(kind, name)
        return
    state, known = Snapshot.take(), set(sys.modules)
    plugin = _load(kind, name)
    new = {name: module for name, module in list(sys.modules.items()) if name not in known and _is_own(name, module)}
    _imported.update(new)
    files = [str(module.__file__) for module in new.values()]
    for path in [*files, *map(os.path.dirname, files), *sys.path]:
        _stamps.setdefault(path, _stamp(path))
    if plugin and kind in _RUN_BY_EACH_WORKER and plugin.__module__ in _imported:
        _configured.add((kind, plugin._load_name))
        _forget(plugin.__module__)
    if Snapshot.take() != state:
        state.restore()
        for module_name in new:
            _forget(module_name)
        _forget_functions()


def _load(kind: str, name: str) -> Any:
    # What fails here fails again in the worker, where it has a task to fail.
    with contextlib.suppress(BaseException):
        if kind == "import":
            return importlib.import_module(name)
        if kind == "module":
            importlib.import_module(loaders.module_loader.find_plugin_with_context(name).plugin_resolved_name)
            return None
        importlib.import_module(".templating" if kind in (*_FUNCTIONS, "lookup") else ".actions", __package__)
        if kind in _FUNCTIONS:
            return function(kind, name)
        return _loader(kind).get(name, class_only=True)
    return None


def _is_own(name: str, module: Any) -> bool:
    """Whether a module is a project's or a collection's, and not of a library, which may not bear a second import."""
    path = getattr(module, "__file__", None)
    if not isinstance(path, str) or not path.endswith(".py") or name.startswith(f"{__package__}."):
        return False
    if name.startswith("ansible_collections."):
        # The packages down to a collection's own carry what the loader knows of it.
        return name.count(".") > 2 and os.path.exists(path)
    return not path.startswith(_LIBRARIES) and "site-packages" not in path and "dist-packages" not in path


def _stamp(path: str) -> tuple[int, ...]:
    try:
        found = os.stat(path)
    except OSError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _forget_all(edited: list[str]) -> None:
    for name, module in _imported.items():
        # Python trusts a compiled file whose source has the same size and the same second.
        if module.__file__ in edited and getattr(module, "__cached__", None):
            with contextlib.suppress(OSError):
                os.remove(module.__cached__)
        _forget(name)
    for kind, name in _configured:
        constants.config._plugins.get(kind, {}).pop(name, None)
    for kind in (*_FUNCTIONS, *_RUN_BY_EACH_WORKER):
        _loader(kind)._clear_caches()
    for remembered in (_imported, _configured, _stamps):
        remembered.clear()
    importlib.invalidate_caches()
    load_again()


def _forget(name: str) -> None:
    module: Any = sys.modules.pop(name, None)
    if module is None:
        return
    package, _, leaf = name.rpartition(".")
    if package in sys.modules and vars(sys.modules[package]).get(leaf) is module:
        delattr(sys.modules[package], leaf)
    for kind in (*_FUNCTIONS, *_RUN_BY_EACH_WORKER):
        _loader(kind)._module_cache.pop(module.__file__, None)


def _forget_functions() -> None:
    _functions.clear()
    for kind in _FUNCTIONS:
        _loader(kind)._cached_non_collection_wrappers = {}


def begin_worker() -> None:
    """From here on, notes the plugins that other plugins load."""
    global _modules_seen
    _modules_seen = len(sys.modules)
    for kind in (*_FUNCTIONS, *_RUN_BY_EACH_WORKER):
        _note_uses(kind)


def _note_uses(kind: str) -> None:
    loader = _loader(kind)
    get = loader.get_with_context

    def noting(name: str, *args: Any, **kwargs: Any) -> Any:
        found = get(name, *args, **kwargs)
        if found.object is not None and (kind, name) not in _wanted:
            _wanted[kind, name] = True
            _used.append((kind, str(name)))
        return found

    loader.get_with_context = noting


def newly_used() -> list[tuple[str, str]]:
    """What later workers should find loaded."""
    global _modules_seen
    if _modules_seen is None:
        return []
    used = [*_used]
    _used.clear()
    if len(sys.modules) != _modules_seen:
        new = list(sys.modules.items())[_modules_seen:]
        used += [("import", name) for name, module in new if _is_shared_safely(name, module)]
        _modules_seen = len(sys.modules)
    return used


def _is_shared_safely(name: str, module: Any) -> bool:
    package = name.partition(".")[0]
    if package in sys.stdlib_module_names:
        return package not in _NEVER_IMPORTED
    return package in ("ansible", "jinja2", "yaml") and not _is_own(name, module)
