"""Count how many of the real bugs in `bugs.tsv` are found by `churten check`. README.md has the method."""

import argparse
import csv
import json
import os
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

TABLE = Path(__file__).with_name("bugs.tsv")


@dataclass(frozen=True)
class Bug:
    part: str
    project: str
    commit: str
    file: str
    what: str


def clone_of(project: str, clones: Path) -> Path:
    clone = clones / project.replace("/", "+")
    if not clone.exists():
        subprocess.run(["git", "clone", "--quiet", "--bare", f"https://github.com/{project}", clone], check=True)
    return clone


def export(clone: Path, commit: str, tree: Path) -> None:
    """Write a commit's files. The empty `.git` shows the checker where the project ends."""
    (tree / ".git").mkdir(parents=True)
    env = {**os.environ, "GIT_INDEX_FILE": str(tree / ".git/index")}
    git = ["git", f"--git-dir={clone}", f"--work-tree={tree}"]
    subprocess.run([*git, "read-tree", commit], env=env, check=True)
    # A partial clone lacks some large files.
    subprocess.run([*git, "checkout-index", "--all"], env=env, check=False, stderr=subprocess.DEVNULL)


def findings_in(churten: Path, tree: Path, checked: str) -> Counter[str]:
    """Each with the number of its places, and without their lines, which a fix may move."""
    command = [str(churten), "check", "--format", "json", checked]
    done = subprocess.run(command, cwd=tree, capture_output=True, timeout=300, check=False)
    found: Counter[str] = Counter()
    for finding in json.loads(done.stdout or "[]"):
        others = [note for note in finding["notes"] if note.startswith("also at")]
        found[f"{finding['rule']}: {finding['message']}"] += 1 + sum(note.count(":") for note in others)
    return found


def mended_findings(churten: Path, clone: Path, bug: Bug, is_quick: bool) -> list[str]:
    """What the fix makes go away. The file is checked as by a commit hook, and if that finds nothing, the project."""
    fixed = subprocess.check_output(["git", f"--git-dir={clone}", "show", f"{bug.commit}:{bug.file}"])
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch)
        export(clone, f"{bug.commit}^", tree)
        # A fix may add the file.
        (tree / bug.file).parent.mkdir(parents=True, exist_ok=True)
        (tree / bug.file).touch()
        broken = (tree / bug.file).read_bytes()
        for checked in [bug.file] if is_quick else [bug.file, "."]:
            (tree / bug.file).write_bytes(broken)
            if before := findings_in(churten, tree, checked):
                (tree / bug.file).write_bytes(fixed)
                if mended := before - findings_in(churten, tree, checked):
                    return list(mended)
    return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("churten", type=Path)
    parser.add_argument("clones", type=Path, help="a directory in which to keep the projects' clones")
    parser.add_argument("only", nargs="*", help="parts, projects or commits; all if none is given")
    parser.add_argument("--quick", action="store_true", help="never check a whole project")
    options = parser.parse_intermixed_args()
    with TABLE.open() as table:
        bugs = [Bug(**row) for row in csv.DictReader(table, delimiter="\t")]
    bugs = [bug for bug in bugs if not options.only or {bug.part, bug.project, bug.commit} & set(options.only)]
    found: Counter[str] = Counter()
    for bug in bugs:
        clone = clone_of(bug.project, options.clones.resolve())
        mended = mended_findings(options.churten.resolve(), clone, bug, options.quick)
        found[bug.part] += bool(mended)
        print("found " if mended else "MISSED", bug.project, bug.commit, bug.what, *mended, sep=" | ", flush=True)
    for part, count in Counter(bug.part for bug in bugs).items():
        print(f"{part}: {found[part]} of {count}")


if __name__ == "__main__":
    main()
