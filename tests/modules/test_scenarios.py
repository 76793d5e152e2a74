"""Native modules return and change what ansible-core's do. README.md describes the scenarios."""

import json
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pytest
from hosts import Host
from scenario import HERE, Record, Scenario


def recording(scenario: Scenario) -> Path:
    return HERE / "recorded" / f"{scenario.name}.jsonl"


def save(scenario: Scenario, record: Record) -> None:
    rows = [[name, run, result] for name, runs in record.items() for run, result in runs.items()]
    recording(scenario).write_text(
        "".join(json.dumps(row, sort_keys=True) + "\n" for row in [scenario.fingerprint, *rows])
    )


def load(scenario: Scenario) -> Record:
    fingerprint, *rows = map(json.loads, recording(scenario).read_text().splitlines())
    assert fingerprint == scenario.fingerprint, "the scenario has changed: record it again with RECORD=1"
    record: Record = {}
    for name, run, result in rows:
        record.setdefault(name, {})[run] = result
    return record


@pytest.mark.parametrize("path", sorted(HERE.glob("scenarios/*.yml")), ids=lambda path: path.stem)
def test_scenario(path: Path, new_host: Callable[[], Host], request: pytest.FixtureRequest, tmp_path: Path) -> None:
    scenario = Scenario.load(path)
    assert len({step["name"] for step in scenario.steps}) == len(scenario.steps), "two steps have one name"

    def run(engine_name: str, probe: str, host: Host) -> Record:
        engine = request.getfixturevalue(engine_name)
        (tmp_path / engine_name).mkdir()
        return scenario.run(replace(engine, directory=tmp_path / engine_name), host, probe)

    if os.getenv("RECORD"):
        save(scenario, run("oracle", "raw", new_host()))
    expected = load(scenario)
    host = new_host() if scenario.settings.get("fresh_host") else request.getfixturevalue("shared_host")
    actual = run("churten", "shell", host)

    problems = []
    for step in scenario.steps:
        name = step["name"]
        if changes := actual[name]["check"]["host_state"]:
            problems.append(f"{name}: check mode changed the host: {changes}")
        theirs, ours = scenario.comparable(step, expected[name]), scenario.comparable(step, actual[name])
        for key in scenario.settings.get("additions", []):
            if f".{key}" not in theirs:
                ours.pop(f".{key}", None)
        for key in sorted(key for key in theirs | ours if theirs.get(key) != ours.get(key)):
            problems.append(f"{name}: {key[1:]} is {ours.get(key, 'missing')}, not {theirs.get(key, 'missing')}")
    if problems:
        pytest.fail("\n".join(problems), pytrace=False)
