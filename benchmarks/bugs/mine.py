"""List the commits of a clone that may mend a bug in a few lines of a playbook, a role or a template.

The choice goes by the subject and the size alone, and never asks the checker. Someone then reads each change, and adds
to `bugs.tsv` those whose bug shows in the source: see README.md.
"""

import argparse
import re
import subprocess
from pathlib import Path

SUBJECT = (
    r"typo|undefined|not defined|misspel|syntax|(wrong|incorrect|missing|bad|invalid) .*(var|handler|filter|param|"
    r"quot|brac|name|attr)|fix.*(var(iable)? ?name|handler|filter|jinja|comparison|conditional|type error|loop)"
)
ANY_FIX = r"fix|bug|correct|oops|broken|fail|error"
CODE = re.compile(r"\{\{|\{%|when:|loop|with_|notify|register|until| is | \| ")
MAX_LINES = 4
NOT_CODE = re.compile(r"(^|/)(\.|docs?/|releasenotes/|changelogs/|zuul\.d/|tests?/|molecule/|meta/)")
PROSE = re.compile(r"[-+]\s*(#|\{#|(- )?name: .* .* |(fail_|success_)?msg:|description:|$)")


def git(clone: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", clone, *arguments], encoding="utf-8", errors="replace")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--since", default="2020-01-01")
    parser.add_argument("--count", type=int, default=30, help="how many to list, the newest first")
    parser.add_argument("--any-fix", action="store_true", help="any fix that changes a template or a condition")
    options = parser.parse_args()
    wanted = ANY_FIX if options.any_fix else SUBJECT
    listed, subjects = 0, set()
    for line in git(options.clone, "log", "--no-merges", f"--since={options.since}", "--format=%h %s").splitlines():
        commit, _, subject = line.partition(" ")
        if listed == options.count or subject in subjects or not re.search(wanted, subject, re.IGNORECASE):
            continue
        subjects.add(subject)
        names = git(options.clone, "show", "--format=", "--name-only", commit).splitlines()
        files = [name for name in names if name.endswith((".yml", ".yaml", ".j2")) and not NOT_CODE.search(name)]
        if len(files) != 1:
            continue
        change = git(options.clone, "show", "--format=", "--unified=0", commit, "--", *files).splitlines()[4:]
        lines = [line for line in change if line.startswith(("+", "-"))]
        if options.any_fix and not any(line.startswith("-") and CODE.search(line) for line in lines):
            continue
        if len(lines) <= MAX_LINES and not all(PROSE.match(line) for line in lines):
            listed += 1
            print(f"{commit} {files[0]}: {subject}", *(f"  {line[0]} {line[1:].strip()}" for line in lines), sep="\n")


if __name__ == "__main__":
    main()
