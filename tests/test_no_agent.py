"""The fallback for hosts that no agent fits."""

from pathlib import Path

from harness import Engine
from hosts import Host

WORKLOADS = Path(__file__).resolve().parents[1] / "benchmarks/workloads"


def test_creates_holds_for_an_archive_on_the_host(churten: Engine) -> None:
    tasks = "- unarchive: {src: /missing.tar, remote_src: true, dest: /tmp, creates: '~'}"
    churten.tasks(tasks, env={"CHURTEN_NO_AGENT": "1"}).expect(0, "skipped=1")


def test_the_workloads_run_with_the_agent_off_and_leave_it_nothing_to_change(churten: Engine, host: Host) -> None:
    inventory = churten.write("inventory", host.inventory())

    def counts(workload: str, *, agent: bool) -> tuple[int, int, int]:
        command = [*churten.playbook_command, "-i", inventory, WORKLOADS / workload / "play.yml"]
        run = churten.start(*command, env={"CHURTEN_NO_AGENT": str(not agent)}).finish(600).expect()
        return run.recap[host.name]["ok"], run.recap[host.name]["changed"], run.recap[host.name]["skipped"]

    assert counts("converge", agent=False) == (60, 39, 3)
    assert counts("fleet", agent=False)[0] == 15
    assert host.shell("ls ~deploy/.ansible/churten/agent-*", check=False) == ""
    assert counts("converge", agent=True) == (55, 0, 5)
