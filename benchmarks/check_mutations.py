"""Plant seeded mistakes in a project's roles, and count how many `churten check` finds.

Each round works on a fresh copy and plants at most one mistake in a role. A mistake is found if a finding that the
clean project does not have points at its line, or, for a missing parameter, at its task.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

GOAL = 0.8
LINES_IN_A_TASK = 12
TASKS, DEFAULTS, TEMPLATES = "tasks/**/*.yml", "defaults/**/*.yml", "templates/**/*.j2"
STRING, LIST, SWITCH = r"""['"][A-Za-z/][^{\n]*$""", r"\[ *['\"\w]|\n +- ", r"(?i:true|false)$"


def typo(word: str) -> str:
    """Drop the middle letter."""
    middle = len(word) // 2
    return word[:middle] + word[middle + 1 :]


@dataclass(frozen=True)
class Kind:
    """The group `it` of `pattern` is replaced. With `default`, the group `name` must have a default of that look."""

    name: str
    files: tuple[str, ...]
    pattern: str
    change: Callable[[str], str]
    default: str | None = None


KINDS = [
    Kind("string plus number", (TASKS, TEMPLATES), r"\{\{ (?P<it>(?P<name>\w+)) \}\}", "{} + 1".format, STRING),
    Kind(
        "output ordered against number",
        (TASKS,),
        r"when: (?P<it>\w+\.stdout\b.*)$",
        lambda it: it.split(".")[0] + ".stdout > 5",
    ),
    Kind(
        "non-boolean condition",
        (TASKS,),
        r"when: (?P<it>(?P<name>\w+) (?:[=!]=|\||is|in) .*)$",
        lambda it: it.split()[0],
        STRING,
    ),
    Kind("string as switch", (TEMPLATES,), r"\{% if (?P<name>\w+)(?P<it> ?\| ?bool) %\}", lambda _: "", SWITCH),
    Kind("decimal mode", (TASKS,), r"""mode: (?P<it>['"]0[4-7][0-7][0-7]['"])""", lambda it: it[2:-1]),
    Kind("version as float", (DEFAULTS,), r"""^\w+_version: (?P<it>['"][\w.]+['"])$""", lambda _: "1.10"),
    Kind("base 60", (DEFAULTS,), r"""^\w+_port: (?P<it>['"]?\d+['"]?)$""", lambda _: "222:22"),
    Kind("misspelt variable", (TASKS, TEMPLATES), r"\{\{ (?P<it>\w{6,}) \}\}", typo),
    Kind("unheard-of variable", (TASKS, TEMPLATES), r"\{\{ (?P<it>[a-z]+_\w+) \}\}", lambda it: it[::-1]),
    Kind(
        "missing attribute",
        (TASKS,),
        r"\w\.(?P<it>stdout_lines|stdout|exists|results)\b(?! *\| *d| is (?:not )?defined)",
        typo,
    ),
    Kind("string as loop", (TASKS,), r"""(?:loop|with_items): (?P<it>['"]\{\{ \w+ \}\}['"])$""", lambda it: it[4:-4]),
    Kind(
        "wrong filter input",
        (TASKS, TEMPLATES),
        r"\{\{ (?P<it>(?P<name>\w+))(?: \| join.*?)? \}\}",
        "{} | dict2items".format,
        LIST,
    ),
    Kind(
        "unknown filter",
        (TASKS, TEMPLATES, DEFAULTS),
        r"\| (?P<it>default|bool|join|length|lower|replace|unique)\b",
        typo,
    ),
    Kind("unknown module", (TASKS,), r"^ +ansible\.builtin\.(?P<it>\w+):", typo),
    Kind("unknown parameter", (TASKS,), r"ansible\.builtin\.(?!set_fact)\w+:\n +(?P<it>\w{4,}):", typo),
    Kind(
        "invalid choice", (TASKS,), r"""^ {4}state: ['"]?(?P<it>present|absent|directory|started|restarted)\b""", typo
    ),
    Kind("missing handler", (TASKS,), r"""notify:(?:\n +-)? \[? ?['"]?(?P<it>[A-Z]\w+) [^{\n]*$""", typo),
    Kind(
        "missing parameter",
        (TASKS,),
        r"builtin\.(?:template|copy):\n(?: {4}.*\n)*?(?P<it> {4}dest: .*\n)(?! {5})",
        lambda _: "\n",
    ),
    Kind("missing template", (TASKS,), r"""builtin\.template:\n +src: ['"]?[\w/.-]*?(?P<it>\w{4,})[\w.-]*\.j2""", typo),
    Kind("missing include", (TASKS,), r"""(?:include|import)_tasks: ['"]?(?P<it>\w{4,})[\w-]*\.yml""", typo),
    Kind("list for a string", (TASKS,), r"""^ {4}(?:owner|group): (?P<it>['"].*['"])$""", "[{}, adm]".format),
]


@dataclass(frozen=True)
class Site:
    kind: Kind
    role: Path
    file: Path
    match: re.Match[str]

    def plant(self, project: Path) -> set[tuple[str, int]]:
        """Change the copy in `project`, and return the places where a finding counts."""
        text, (start, end) = self.match.string, self.match.span("it")
        (project / self.file).write_text(text[:start] + self.kind.change(self.match["it"]) + text[end:])
        if self.kind.name == "string as switch":
            for file in (project / self.role).glob(DEFAULTS):
                quoted = re.sub(rf"(?m)^({self.match['name']}): .*$", r'\1: "false"', file.read_text())
                file.write_text(quoted)
        line = text.count("\n", 0, start) + 1
        first = line - LINES_IN_A_TASK if self.kind.name == "missing parameter" else line
        return {(str(self.file), number) for number in range(first, line + 1)}


def sites(project: Path) -> Iterator[Site]:
    # A finding names a file by its real path, whichever link leads to it.
    for role in sorted(role for role in project.glob("**/roles/*/") if role.resolve() == role):
        defaults = "\n".join(file.read_text() for file in sorted(role.glob(DEFAULTS)))
        texts = {
            files: [(file, file.read_text(errors="replace")) for file in sorted(role.glob(files)) if is_own(file)]
            for files in (TASKS, DEFAULTS, TEMPLATES)
        }
        for kind in KINDS:
            for file, text in (found for files in kind.files for found in texts[files]):
                for match in re.finditer(kind.pattern, text, re.MULTILINE):
                    if is_live(match, file) and has_default(kind, match, defaults):
                        yield Site(kind, role.relative_to(project), file.relative_to(project), match)


def is_own(file: Path) -> bool:
    return file.is_file() and not file.is_symlink()


def is_live(match: re.Match[str], file: Path) -> bool:
    """Whether the place is outside comments and raw blocks."""
    before = match.string[: match.start("it")]
    is_hidden = before.rfind("{#") > before.rfind("#}") or before.count("raw %}") % 2 == 1
    return not is_hidden and (file.suffix == ".j2" or "#" not in before.rpartition("\n")[2])


def has_default(kind: Kind, match: re.Match[str], defaults: str) -> bool:
    return kind.default is None or bool(re.search(rf"^{match['name']}: ?(?:{kind.default})", defaults, re.MULTILINE))


def findings(churten: Path, project: Path) -> set[tuple[str, int]]:
    done = subprocess.run([churten, "check", "--format", "json", "."], cwd=project, capture_output=True, check=False)
    return {(finding["path"], finding["line"]) for finding in json.loads(done.stdout)}


def choose(all_sites: list[Site], each: int, chance: random.Random) -> list[Site]:
    """Up to `each` of every kind, the rarest kinds first, and no two in one role."""
    by_kind = [[site for site in all_sites if site.kind is kind] for kind in KINDS]
    chosen: dict[Path, Site] = {}
    for _ in range(each):
        for candidates in sorted(by_kind, key=len):
            if free := [site for site in candidates if site.role not in chosen]:
                site = chance.choice(free)
                chosen[site.role] = site
    return list(chosen.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("churten", type=Path)
    parser.add_argument("project", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--each", type=int, default=3, help="mistakes of each kind in a round")
    options = parser.parse_args()
    churten, chance = options.churten.resolve(), random.Random(options.seed)
    all_sites, clean = list(sites(options.project.resolve())), findings(churten, options.project)
    planted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as directory:
            copy = shutil.copytree(options.project, Path(directory, "project"), symlinks=True)
            places = [(site, site.plant(copy)) for site in choose(all_sites, options.each, chance)]
            new = findings(churten, copy) - clean
        for site, accepted in places:
            planted[site.kind.name] += 1
            found[site.kind.name] += bool(accepted & new)
            if not accepted & new:
                print(f"missed {site.kind.name}: {site.file}:{max(accepted)[1]}: {site.match['it'].strip()}")
    for name in planted:
        print(f"{name:32}{found[name]:4} of {planted[name]}")
    print(f"{'all':32}{found.total():4} of {planted.total()}")
    return 0 if found.total() >= GOAL * planted.total() > 0 else 1


if __name__ == "__main__":
    sys.exit(main())
