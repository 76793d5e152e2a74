"""Collections, roles and plugins that others wrote, as PyPI has them.

The plays in `third_party/` assert their own results. With CASES_ENGINE=oracle, ansible-core runs them instead.
"""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import corpus
import pytest
from harness import Engine, Run
from hosts import Host

PLAYS = Path(__file__).with_name("third_party")
DEBOPS = Path(__file__).parents[1] / "benchmarks/workloads/debops/play.yml"

# Everything that the DebOps roles write, with its mode and owner.
DEBOPS_STATE = r"""
cd /etc
find ansible aliases at.* cron.* environment group hosts.* issue* localtime logrotate* machine-info motd* nsswitch.conf \
  services* sudoers* timezone update-motd.d -printf '%p %m %u:%g %l\n' -type f -exec cksum {} \; 2>/dev/null | sort
"""


@pytest.fixture(scope="session")
def stocked() -> None:
    if os.geteuid() == 0:
        corpus.stock_test_hosts()


@pytest.fixture
def settings(tmp_path: Path) -> dict[str, str]:
    shutil.copytree(PLAYS, tmp_path, dirs_exist_ok=True)
    shutil.copy(DEBOPS, tmp_path / "debops.yml")
    return corpus.environment() | {"ANSIBLE_PIPELINING": "1"}


def play(engine: Engine, name: str, host: Host, settings: dict[str, str]) -> Run:
    inventory = engine.write("inventory/hosts", host.inventory("server.example.org"))
    return engine.start(*engine.playbook_command, "-i", inventory, name, env=settings).finish(900).expect(0)


@pytest.mark.usefixtures("stocked")
@pytest.mark.parametrize("name", ["posix", "general", "crypto", "postgresql"])
def test_collection(name: str, engine: Engine, host: Host, settings: dict[str, str]) -> None:
    play(engine, f"{name}.yml", host, settings)


def test_json_callback(engine: Engine, settings: dict[str, str]) -> None:
    tasks = """
        - {name: Count, debug: {msg: "{{ item + 1 }}"}, loop: [1]}
        - {name: Skip, debug: {}, when: false}
        - {name: Fail, fail: {msg: no good}}
    """
    run = engine.tasks(tasks, env=settings | {"ANSIBLE_STDOUT_CALLBACK": "ansible.posix.json"}).expect(2)
    report = json.loads(run.stdout)
    results = {task["task"]["name"]: task["hosts"]["localhost"] for task in report["plays"][0]["tasks"]}
    assert results["Count"]["results"][0]["msg"] == 2
    assert results["Skip"]["skipped"]
    assert (results["Fail"]["failed"], results["Fail"]["msg"]) == (True, "no good")
    assert {name for name, count in report["stats"]["localhost"].items() if count} == {"ok", "skipped", "failures"}


def test_profile_tasks_callback(engine: Engine, settings: dict[str, str]) -> None:
    enabled = {"ANSIBLE_CALLBACKS_ENABLED": "ansible.posix.profile_tasks"}
    lines = engine.tasks("- {name: Count, debug: {}}", env=settings | enabled).expect(0).stdout.splitlines()
    banner = next(index for index, line in enumerate(lines) if line.startswith("TASK [Count]"))
    assert "(0:00:0" in lines[banner + 1]
    assert lines[banner + 2].startswith("ok: [localhost]")
    assert any(line.startswith("Count ---") for line in lines[banner:])


def test_kolla_actions_write_what_the_oracle_does(churten: Engine, oracle: Engine, settings: dict[str, str]) -> None:
    inventory = churten.write("inventory", "localhost ansible_connection=local role=control\n")
    for name, engine in {"ours": churten, "theirs": oracle}.items():
        engine.playbook("-i", inventory, "kolla.yml", "-e", f"out={engine.directory / name}", env=settings).expect(0)
    for kind in ("conf", "yml"):
        ours, theirs = (churten.directory / f"{name}.{kind}" for name in ("ours", "theirs"))
        assert "workers" in ours.read_text()
        assert (ours.read_text(), ours.stat().st_mode) == (theirs.read_text(), theirs.stat().st_mode)


@pytest.mark.usefixtures("stocked")
def test_debops_roles_converge(churten: Engine, host: Host, settings: dict[str, str]) -> None:
    recorded = json.loads((PLAYS / "debops.recaps.json").read_text())
    assert [play(churten, "debops.yml", host, settings).recap for _ in recorded] == recorded


@pytest.mark.skipif(not os.getenv("SLOW"), reason="the oracle takes minutes; set SLOW=1")
@pytest.mark.usefixtures("stocked")
def test_debops_roles_beside_the_oracle(
    churten: Engine, oracle: Engine, new_host: Callable[..., Host], settings: dict[str, str]
) -> None:
    ours, theirs = new_host(), new_host()
    assert play(churten, "debops.yml", ours, settings).recap == play(oracle, "debops.yml", theirs, settings).recap
    assert ours.shell(DEBOPS_STATE) == theirs.shell(DEBOPS_STATE)
    after_them, after_us = play(churten, "debops.yml", theirs, settings), play(oracle, "debops.yml", ours, settings)
    assert after_them.recap == after_us.recap
    assert after_them.recap["server.example.org"]["changed"] == 0
