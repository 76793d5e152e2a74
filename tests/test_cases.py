"""Runs every case in `cases/<area>/<case>/`.

A case with `expect` is a playbook, `play.yml`, that asserts its own results; `expect` is its recap. It may have an
`inventory`, `args` (one a line) and any other files. With CASES_ENGINE=oracle, ansible-core runs them instead.

A case with `fixed.yml` is for `churten check`: `play.yml` gets a finding on the line marked `# mistake`, and
`fixed.yml` gets none.
"""

import json
from pathlib import Path

import pytest
from harness import CASES, Engine, run_case


def cases_with(name: str) -> pytest.MarkDecorator:
    cases = sorted(path.parent for path in CASES.glob(f"*/*/{name}"))
    return pytest.mark.parametrize("case", cases, ids=[str(case.relative_to(CASES)) for case in cases])


@cases_with("expect")
def test_playbook(case: Path, engine: Engine) -> None:
    run_case(engine, case)


def findings(churten: Engine, case: Path, playbook: str) -> set[tuple[str, int]]:
    inventory = "inventory" if (case / "inventory").exists() else "localhost,"
    run = churten.run("check", "--format", "json", "-i", inventory, playbook, cwd=case)
    assert run.stdout, run.output
    found = {(Path(finding["path"]).name, finding["line"]) for finding in json.loads(run.stdout)}
    run.expect(1 if found else 0)
    return found


@cases_with("fixed.yml")
def test_check(case: Path, churten: Engine) -> None:
    lines = (case / "play.yml").read_text().splitlines()
    marked = {("play.yml", number) for number, line in enumerate(lines, 1) if line.endswith("# mistake")}
    assert marked, "no line is marked `# mistake`"
    assert marked <= findings(churten, case, "play.yml")
    assert not findings(churten, case, "fixed.yml")


def test_no_case_is_left_out() -> None:
    cases = [path.parent for path in CASES.glob("*/*/play.yml")]
    assert [case for case in cases if not (case / "expect").exists() and not (case / "fixed.yml").exists()] == []
