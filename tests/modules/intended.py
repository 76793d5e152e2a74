"""The intended differences that generated tasks meet. Each is an entry of `intended.yml`, and a row of the manual."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml
from scenario import HERE

MANUAL = HERE.parents[1] / "docs/differences.md"


@dataclass(frozen=True)
class Sign:
    """How a difference shows in a generated task."""

    modules: list[str]
    # A pattern for the paths that may differ, such as `check.diff.before`.
    paths: str
    # The one stand-in of `lab/roots.py` on which it shows, if not on all.
    system: str | None = None
    # A pattern for the name of the starting state.
    state: str = ""
    # A pattern for each argument that the task must have.
    args: dict[str, str] = field(default_factory=dict)
    # Arguments that it must not have.
    without: list[str] = field(default_factory=list)
    # A pattern for what each engine gives at some paths, which may be others than the one that differs.
    ansible: dict[str, str] = field(default_factory=dict)
    churten: dict[str, str] = field(default_factory=dict)
    # A pattern for what churten gives at the path that differs.
    gives: str = ""

    def excuses(
        self, module: str, system: str | None, step: dict[str, Any], path: str, sides: list[dict[str, str]]
    ) -> bool:
        args = step[module]
        return bool(
            module in self.modules
            and self.system in (None, system)
            and re.search(self.paths, path)
            and re.search(self.gives, sides[1].get(path, ""))
            and re.search(self.state, step["name"])
            and all(name in args and re.search(pattern, str(args[name])) for name, pattern in self.args.items())
            and not any(name in args for name in self.without)
            and all(re.search(pattern, sides[0].get(at, "")) for at, pattern in self.ansible.items())
            and all(re.search(pattern, sides[1].get(at, "")) for at, pattern in self.churten.items())
        )


# The entries under each heading of the manual.
SECTIONS: dict[str, list[dict[str, Any]]] = yaml.safe_load((HERE / "intended.yml").read_text())
SIGNS = [Sign(**sign) for entries in SECTIONS.values() for entry in entries for sign in entry["signs"]]


def manual_with_rows() -> str:
    """An entry replaces the row for the same case, or else ends the table of its section."""
    lines = MANUAL.read_text().splitlines()
    for heading, entries in SECTIONS.items():
        start = lines.index("|---|---|---|", lines.index(f"## {heading}"))
        end = [*lines, ""].index("", start)
        rows = {row.split(" | ")[0]: row for row in lines[start:end]}
        rows |= {f"| {it['case']}": f"| {it['case']} | {it['ansible']} | {it['churten']} |" for it in entries}
        lines[start:end] = rows.values()
    return "\n".join(lines) + "\n"
