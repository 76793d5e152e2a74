"""The real ansible-runner, calling churten through its links. RECORD=1 takes the expectations from ansible-core."""

import json
import os
import re
import shutil
import sysconfig
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from harness import Engine
from hosts import Host

HERE = Path(__file__).parent
EXPECTED = HERE / "expected.json"
TIMES = ("start", "end", "duration")
# Errors are worded and laid out differently, and a result's other members are the modules' business.
RESULT_KEYS = ("changed", "msg", "item", "censored", "stdout")

Event = dict[str, Any]


def with_links(engine: Engine, runner_bin: Path) -> dict[str, str]:
    engine.run("link", "links").expect()
    return {"PATH": f"{engine.directory / 'links'}:{runner_bin}:{os.environ['PATH']}"}


def run_job(engine: Engine, runner: Path, env: dict[str, str], *flags: str) -> Path:
    """Return the directory of the job's artifacts."""
    job = shutil.copytree(HERE / "job", engine.directory / "job", dirs_exist_ok=True)
    engine.start(runner, "run", job, "--ident", "1", *(flags or ("-p", "play.yml")), env=env).finish()
    return Path(job) / "artifacts/1"


def events_in(artifacts: Path) -> list[Event]:
    events = [json.loads(path.read_text()) for path in (artifacts / "job_events").glob("*.json")]
    return sorted(events, key=lambda event: event["counter"])


def essence(event: Event, names: dict[str, str]) -> str:
    """What must not differ, with the parent's kind in the place of its id."""
    data = {key: value for key, value in event["event_data"].items() if not key.endswith("uuid")}
    data |= {key: data[key] is not None for key in TIMES if key in data}
    if "res" in data:
        data["res"] = {key: value for key, value in data["res"].items() if key in RESULT_KEYS}
    text = json.dumps({"event": event["event"], "in": names.get(event.get("parent_uuid", "")), **data}, sort_keys=True)
    return re.sub(r'/[^"]*/job/project/', "", text)


def summary(artifacts: Path) -> dict[str, list[str]]:
    """The events of each host in order, and those of no host under ''."""
    events = [event for event in events_in(artifacts) if event["event"].startswith(("playbook_", "runner_"))]
    names = {event["uuid"]: event["event"] for event in events}
    found: dict[str, list[str]] = {}
    for event in events:
        found.setdefault(event["event_data"].get("host", ""), []).append(essence(event, names))
    found["outcome"] = [(artifacts / name).read_text() for name in ("status", "rc")]
    found["fact cache"] = sorted(path.name for path in (artifacts / "fact_cache").iterdir())
    return found


def test_events_status_and_stats_are_those_of_ansible(churten: Engine, oracle: Engine, oracle_bin: Path) -> None:
    runner = oracle_bin / "ansible-runner"
    if os.getenv("RECORD"):
        artifacts = run_job(oracle, runner, {"PATH": f"{oracle_bin}:{os.environ['PATH']}"})
        EXPECTED.write_text(json.dumps(summary(artifacts), indent=1, sort_keys=True) + "\n")
        shutil.rmtree(artifacts)
    artifacts = run_job(churten, runner, with_links(churten, oracle_bin))
    assert summary(artifacts) == json.loads(EXPECTED.read_text())

    events = events_in(artifacts)
    assert "classified" not in json.dumps(events)
    assert len({event["uuid"] for event in events}) == len(events)
    assert "PLAY RECAP" in events[-1]["stdout"]
    assert any(event["event"] == "warning" and "nothing" in event["stdout"] for event in events)


def test_an_ad_hoc_command_has_events(churten: Engine, oracle_bin: Path) -> None:
    flags = ("-m", "command", "-a", "echo hello", "--hosts", "one")
    events = events_in(run_job(churten, oracle_bin / "ansible-runner", with_links(churten, oracle_bin), *flags))
    assert [event["event_data"]["res"]["stdout"] for event in events if event["event"] == "runner_on_ok"] == ["hello"]


@pytest.mark.parametrize(("setting", "with_data"), [("omit-event-data", set()), ("only-failed-event-data", {"failed"})])
def test_event_data_can_be_left_out(churten: Engine, oracle_bin: Path, setting: str, with_data: set[str]) -> None:
    env = with_links(churten, oracle_bin)
    events = events_in(run_job(churten, oracle_bin / "ansible-runner", env, "-p", "play.yml", f"--{setting}"))
    assert {event["event"].rpartition("_")[2] for event in events if event.get("event_data")} == with_data


def test_a_job_is_sliced_over_workers(
    churten: Engine, churten_binary: Path, oracle_bin: Path, new_host: Callable[..., Host]
) -> None:
    """Each worker has ansible-runner and churten, but no ansible-core."""
    library = Path(sysconfig.get_path("purelib"))
    parts = [library / name for name in ("ansible_runner", "daemon", "lockfile", "packaging", "pexpect", "ptyprocess")]
    parts += [library / "yaml", *library.glob("ansible_runner-*.dist-info")]
    with tempfile.TemporaryDirectory() as name:
        tools = Path(name)
        tools.chmod(0o755)
        shutil.copy(churten_binary, tools / "ansible-playbook")
        for part in parts:
            shutil.copytree(part, tools / part.name)
        runner, job = oracle_bin / "ansible-runner", shutil.copytree(HERE / "job", churten.directory / "job")
        for host, status in (("one", "successful"), ("two", "failed"), ("three", "successful")):
            worker = f"PATH={tools}:$PATH PYTHONPATH={tools} python3 -m ansible_runner worker"
            request = churten.start(runner, "transmit", job, "-p", "play.yml", "--limit", host).finish().expect()
            node = new_host(f"--bind-ro={tools}")
            reply = churten.write("reply", node.shell(worker, stdin=request.stdout, check=False) + "\n")
            churten.start("sh", "-c", f"{runner} process {host} --ident 1 <{reply}").finish()
            artifacts = churten.directory / host / "artifacts/1"
            assert events_in(artifacts)[-1]["event_data"]["processed"] == {host: 1}
            assert (artifacts / "status").read_text() == status
