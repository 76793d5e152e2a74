"""The intended differences that generated tasks meet. Each is an entry of `intended.yml`, and a row of the manual."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml
from scenario import HERE

MANUAL = HERE.parents[1] / "docs/differences.md"
START, END = "<!-- tests/modules/intended.yml -->\n", "<!-- end -->\n"


@dataclass(frozen=True)
class Difference:
    case: str
    ansible: str
    churten: str
    modules: list[str]
    # A pattern for the paths that may differ, such as `check.diff.before`.
    paths: str
    # A pattern for the name of the starting state.
    state: str = ""
    # A pattern for each argument that the task must have.
    args: dict[str, str] = field(default_factory=dict)
    # A pattern for what one of the engines gives at some path, which may be another than the one that differs.
    when: dict[str, str] = field(default_factory=dict)

    def excuses(self, module: str, step: dict[str, Any], path: str, sides: list[dict[str, str]]) -> bool:
        args = step[module]
        return bool(
            module in self.modules
            and re.search(self.paths, path)
            and re.search(self.state, step["name"])
            and all(name in args and re.search(pattern, str(args[name])) for name, pattern in self.args.items())
            and all(any(re.search(pattern, side.get(at, "")) for side in sides) for at, pattern in self.when.items())
        )


ALL = [Difference(**entry) for entry in yaml.safe_load((HERE / "intended.yml").read_text())]


def manual_with_rows() -> str:
    rows = dict.fromkeys(f"| {entry.case} | {entry.ansible} | {entry.churten} |\n" for entry in ALL)
    before, rest = MANUAL.read_text().split(START)
    return f"{before}{START}| Case | ansible-core | churten |\n|---|---|---|\n{''.join(rows)}{END}{rest.split(END)[1]}"
