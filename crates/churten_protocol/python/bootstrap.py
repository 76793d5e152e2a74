"""Imports a package whose source comes with this text, and not from disk."""

from __future__ import annotations

import sys

# `python -c` would import from the working directory, where any file may lie.
sys.path[:] = [directory for directory in sys.path if directory not in ("", ".")]


def start(package: str, sources: dict[str, str], entry: str, greeting: bytes) -> None:
    from importlib import import_module
    from importlib.machinery import ModuleSpec
    from types import ModuleType

    class Importer:
        def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
            if name.partition(".")[0] != package or (name != package and name.partition(".")[2] not in sources):
                return None
            return ModuleSpec(name, self, is_package=name == package)  # type: ignore[arg-type]

        def create_module(self, _spec: ModuleSpec) -> None:
            return None

        def exec_module(self, module: ModuleType) -> None:
            source = sources.get(module.__name__.partition(".")[2], "")
            exec(compile(source, f"<{module.__name__}>", "exec"), vars(module))  # noqa: S102

    sys.meta_path.insert(0, Importer())
    import_module(f"{package}.{entry}").main(greeting)
