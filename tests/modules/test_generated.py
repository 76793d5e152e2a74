"""Generated tasks return and change the same under both engines. README.md says how to run more of them."""

import json
import os
import subprocess
from dataclasses import replace

import corpus
import intended
import pytest
import roots
from conftest import require_root, require_slow
from generate import MODULES, Domain
from hosts import LAB, TESTHOST
from scenario import HERE, RUNS

FIRST, LAST = map(int, os.getenv("SEEDS", "1-2").split("-"))
COMPILE_ONCE = HERE / "fixtures/compile_once.py"


@pytest.fixture(scope="module")
def stocked():
    """ansible-core's `deb822_repository` needs a package."""
    require_root()
    subprocess.run([TESTHOST, "image"], check=True)
    subprocess.run([TESTHOST, "stock", "python3-debian", "python3-pexpect"], check=True)


def flattened(scenario, step, record):
    """Where a run fails, only that and its effect on the host count: churten has its own words for errors."""
    runs = {run: {"failed": True, "host_state": it["host_state"]} if it["failed"] else it for run, it in record.items()}
    # Warnings are in its own words too, so only their presence counts.
    step = {**step, "vary": [*step.get("vary", []), "warnings"]}
    return {path[1:]: value for path, value in scenario.comparable(step, runs).items()}


@pytest.mark.parametrize("module", MODULES)
def test_generated_tasks(module, stocked, churten, oracle, tmp_path):
    domain = Domain.load(module)
    module, system = domain.module, domain.settings.get("system")
    if system in roots.SLOW:
        require_slow()
    is_twin = "." in module
    if is_twin:
        churten, oracle = (
            replace(it, environment={**it.environment, **corpus.environment()}) for it in (churten, oracle)
        )
    [declared] = json.loads(churten.run("doc", "--json", module).expect().stdout).values()
    options, seeds = declared["doc"].get("options", {}), range(FIRST, LAST + 1)
    scenario = domain.scenario(options, seeds, with_faults="SEEDS" not in os.environ)

    def run(name, engine, probe):
        (tmp_path / name).mkdir()
        with roots.host_for(system) as host:
            host.shell("cat >/etc/python3.11/sitecustomize.py", stdin=COMPILE_ONCE.read_text())
            return scenario.run(replace(engine, directory=tmp_path / name), host, probe)

    # ansible-core's side takes nearly all of the time, so it is kept for the next run of the same tasks.
    kept = LAB / "generated" / f"{module}-{system or 'debian'}-{scenario.fingerprint}.json"
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps(run("oracle", oracle, "raw")))
    expected, actual = json.loads(kept.read_text()), run("churten", churten, "shell")

    report = []
    for step in scenario.steps:
        records = [expected[step["name"]], actual[step["name"]]]
        theirs, ours = sides = [flattened(scenario, step, record) for record in records]
        problems = [
            f"{path} is {ours.get(path, 'missing')}, not {theirs.get(path, 'missing')}"
            for path in sorted(theirs | ours)
            if theirs.get(path) != ours.get(path)
            and not any(sign.excuses(module, system, step, path, sides) for sign in intended.SIGNS)
        ]
        if changes := records[1]["check"]["host_state"]:
            problems.append(f"check mode changed the host: {changes}")
        if problems:
            failures = {
                f"{name} fails: {it[run].get('msg')}": 0
                for name, it in zip(("ansible-core", "churten"), records, strict=True)
                for run in RUNS
                if it[run]["failed"]
            }
            report += [
                f"{step['name']}: {json.dumps(step[module])}",
                *(f"    {line}" for line in [*failures, *problems]),
            ]
    if report:
        pytest.fail("\n".join(report), pytrace=False)


def test_the_manual_has_a_row_for_each_intended_difference():
    if os.getenv("RECORD"):
        intended.MANUAL.write_text(intended.manual_with_rows())
    assert intended.MANUAL.read_text() == intended.manual_with_rows(), "bring it up to date with RECORD=1"
