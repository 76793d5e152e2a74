"""ansible-core's library in the warm process, and a module's way into it."""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import resource
import signal
import sys
import tempfile
import time
from typing import Any

LOADER = "ansible.module_utils._internal._ansiballz._loader"
# Besides the loader, what the library imports on every call, but late.
PRELOADED = (
    LOADER,
    "ansible.module_utils._internal._json._profiles._module_legacy_c2m",
    "ansible.module_utils._internal._json._profiles._module_legacy_m2c",
    "ansible.legacy",
    "ansible.modules",
    "pkgutil",
)

# The packages imported from the core tree, with their directories below it.
_core_packages: list[tuple[Any, str]] = []


def preload(core: str) -> None:
    sys.path.insert(0, core)
    # If this fails, as on a Python that is too old, it fails again in the child, where the user gets to see why.
    with contextlib.suppress(BaseException):
        for name in PRELOADED:
            importlib.import_module(name)
    sys.stdout.flush()
    for name, package in list(sys.modules.items()):
        directories = vars(package).get("__path__") if name.partition(".")[0] == "ansible" else None
        if directories and directories[0].startswith(core):
            _core_packages.append((package, directories[0][len(core) :]))
    rehearse()


def rehearse() -> None:
    """Go through the pure parts of a call. Most of a child's time goes into its first touch of each page."""
    if LOADER not in sys.modules:
        return
    codecs: Any = sys.modules["ansible.module_utils.common.json"]
    validator: Any = sys.modules["ansible.module_utils.common.arg_spec"].ArgumentSpecValidator
    decoder = codecs.get_module_decoder("legacy", codecs.Direction.CONTROLLER_TO_MODULE)
    arguments = json.loads('{"path": "/", "numbers": [1]}', cls=decoder)
    spec = {"path": {"type": "path", "required": True}, "numbers": {"type": "list", "elements": "int"}}
    validated = validator(spec).validate(arguments).validated_parameters
    json.dumps(validated, cls=codecs.get_module_encoder("legacy", codecs.Direction.MODULE_TO_CONTROLLER))


def run(job: dict[str, Any]) -> None:
    """Enter the module through ansible-core's own loader, which is what lets it respawn."""
    gc.enable()
    sys.dont_write_bytecode |= job["is_disk_full"]
    time.tzset()
    tempfile.tempdir = None
    _limit_open_files(job["open_files"])
    tree = job["tree_path"]
    _look_in(tree, job["core_path"])
    loader = importlib.import_module(LOADER)
    if job["decimal_modes"]:
        _refuse_modes(job["decimal_modes"])
    arguments = {"json_params": job["parameters"], "module_fqn": job["module"], "modlib_path": tree}
    code = loader.run_module.__code__
    if "secrets" in code.co_varnames[: code.co_kwonlyargcount]:
        arguments["secrets"] = frozenset(job["secrets"])
    loader.run_module(profile="legacy", extensions={}, **arguments)


def run_command(command: str) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv("/bin/sh", ["/bin/sh", "-c", command])


def _refuse_modes(messages: dict[str, str]) -> None:
    """Fail the module as soon as it declares one of these parameters as `raw`, which is how file modes are."""
    module_class: Any = importlib.import_module("ansible.module_utils.basic").AnsibleModule
    initialize = module_class.__init__

    def initialize_and_check(module: Any, *arguments: Any, **keywords: Any) -> None:
        initialize(module, *arguments, **keywords)
        for name, message in messages.items():
            if module.argument_spec.get(name, {}).get("type") == "raw":
                module.fail_json(msg=message)

    module_class.__init__ = initialize_and_check


def _limit_open_files(wanted: int) -> None:
    if wanted:
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


def _look_in(tree: str, core: str) -> None:
    """Make the packages already imported from the core tree find their other members in the module's."""
    sys.path[0] = tree
    for package, directory in _core_packages:
        package.__path__[0] = tree + directory
    # A deprecation is attributed by the caller's path, which must look like part of one package.
    deprecator: Any = sys.modules.get("ansible.module_utils._internal._deprecator")
    attribute = getattr(deprecator, "_path_as_plugininfo", None)
    if attribute:
        deprecator._path_as_plugininfo = lambda path: attribute(path.replace(f"{tree}/ansible/", f"{core}/ansible/"))
