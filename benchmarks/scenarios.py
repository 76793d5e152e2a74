"""How each workload is set up and run, and what its recap must be."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import corpus
import public_roles
from engines import Engine
from hosts import KEY, SSH_OPTIONS, TESTHOST, Host, booted, stop_control_masters
from measure import Fault, Timing, median, medians_in_turns, timed, with_memory_of
from recap import parse_recap

WORKLOADS = Path(__file__).resolve().with_name("workloads")
FIRST_CONVERGE = {"ok": 60, "changed": 39, "skipped": 3}
LATER_CONVERGE = {"ok": 55, "changed": 0, "skipped": 5}
# The time of a login varies by a third.
LOGINS = 31
DEBOPS_RECAPS = WORKLOADS.parents[1] / "tests/third_party/debops.recaps.json"


@dataclass
class Bench:
    """`engines` begins with churten."""

    engines: list[Engine]
    options: argparse.Namespace
    scratch: Path
    results: dict[str, dict[str, Timing | Fault]] = field(default_factory=dict)

    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
        return inherited | {"ANSIBLE_SSH_CONTROL_PATH_DIR": str(self.scratch / "sockets"), "HOME": str(self.scratch)}

    def play(
        self, engine: Engine, inventory: Path, name: str, *flags: str, counts: dict[str, int] | None = None
    ) -> Timing:
        """Every workload ends by asserting that its work was done, so success means something."""
        argv = [*engine.command, "-i", str(inventory), "-T", "60", *flags, str(WORKLOADS / name / "play.yml")]
        timing, output = timed(argv, self.environment() | engine.environment)
        recap = parse_recap(output)
        if not recap or any(not (counts or {}).items() <= found.items() for found in recap.values()):
            raise Fault(f"the recap is {recap}, not {counts}")
        return timing

    def record(self, row: str, name: str, run: Callable[[], Timing], times: int | None = None) -> None:
        print(f"{row}: {name}", file=sys.stderr)
        try:
            self.results.setdefault(row, {})[name] = median(run, times or self.options.repeat)
        except Fault as fault:
            self.results.setdefault(row, {})[name] = fault
            print(f"{name} fails: {fault}", file=sys.stderr)

    def compare(self, row: str, inventory: Path, name: str, *flags: str, is_remote: bool = False) -> None:
        def run(engine: Engine, warmed: list[Engine]) -> Timing:
            if is_remote and engine not in warmed:
                self.play(engine, inventory, "warm-up", "-f", "20")
                warmed.append(engine)
            return self.play(engine, inventory, name, *flags)

        for engine in self.engines:
            self.record(row, engine.name, partial(run, engine, []))

    def inventory_of(self, hosts: list[Host]) -> Path:
        path = self.scratch / f"hosts-from-{hosts[0].number}"
        path.write_text("".join(host.inventory() for host in hosts))
        return path

    def disconnect(self) -> None:
        stop_control_masters(self.scratch / "sockets")

    def afresh(self, run: Callable[[], Timing]) -> Timing:
        self.disconnect()
        return run()


def startup(bench: Bench) -> None:
    bench.compare("startup", WORKLOADS / "startup/inventory", "startup")


def templating(bench: Bench) -> None:
    for records in bench.options.records:
        flags = ["-e", f"records={records}", "-e", f"report={bench.scratch}/report"]
        bench.compare(f"templating, {records} records", WORKLOADS / "templating/inventory", "templating", *flags)


def growth(bench: Bench) -> None:
    for size in bench.options.items:
        bench.compare(f"growth, {size} items", WORKLOADS / "growth/inventory", "growth", "-e", f"size={size}")


def inventory(bench: Bench) -> None:
    for size in bench.options.hosts:
        directory = bench.scratch / f"inventory-{size}"
        subprocess.run([sys.executable, WORKLOADS / "inventory/generate", str(size), directory], check=True)
        bench.compare(
            f"inventory, {size} hosts", directory / "hosts", "inventory", "-e", f"report={bench.scratch}/report"
        )


def python_module(bench: Bench) -> None:
    with booted() as host:
        row, flags = f"python-module, {bench.options.calls} calls", ["-e", f"calls={bench.options.calls}"]
        bench.compare(row, bench.inventory_of([host]), "python-module", *flags, is_remote=True)


def fleet(bench: Bench) -> None:
    size = bench.options.fleet
    with ExitStack() as stack:
        machines = [stack.enter_context(booted()) for _ in range(size)]
        hosts = bench.inventory_of(machines)
        # This run also creates the account, so that all later ones do the same work.
        first = partial(bench.play, bench.engines[0], hosts, "fleet", "-f", str(size))
        bench.record(f"fleet, {size} hosts, first visit", "churten", first, times=1)
        bench.compare(f"fleet, {size} hosts", hosts, "fleet", "-f", str(size), is_remote=True)
        for count in (1, size):
            run = partial(bench.play, bench.engines[0], bench.inventory_of(machines[:count]), "fleet", "-f", str(size))
            row = f"fleet, {count} logging in, memory with every ssh"
            bench.record(row, "churten", partial(bench.afresh, partial(with_memory_of, str(bench.scratch), run)), 1)


def converge(bench: Bench) -> None:
    ours, *peers = bench.engines
    with ExitStack() as stack:
        hosts = {engine.name: stack.enter_context(booted()) for engine in bench.engines}

        def on_host_of(owner: Engine, engine: Engine, counts: dict[str, int]) -> Callable[[], Timing]:
            return partial(bench.play, engine, bench.inventory_of([hosts[owner.name]]), "converge", counts=counts)

        for engine in bench.engines:
            bench.record("converge, first run", engine.name, on_host_of(engine, engine, FIRST_CONVERGE), times=1)
            bench.record("converge, no change", engine.name, on_host_of(engine, engine, LATER_CONVERGE))
        for oracle in (peer for peer in peers if peer.name == "ansible"):
            for owner, engine in ((oracle, ours), (ours, oracle)):
                run = on_host_of(owner, engine, LATER_CONVERGE)
                bench.record("converge, after the other engine", engine.name, run, times=1)
        cold_start(bench, hosts[ours.name], on_host_of(ours, ours, LATER_CONVERGE))


def cold_start(bench: Bench, host: Host, no_change: Callable[[], Timing]) -> None:
    login = ["ssh", *SSH_OPTIONS.split(), "-i", str(KEY), f"deploy@{host.address}", "sudo true"]
    runs: dict[str, Callable[[], Timing]] = {
        "churten": partial(bench.afresh, no_change),
        "ssh sudo true": lambda: timed(login, bench.environment())[0],
    }
    bench.results["converge, no connection open"] = dict(medians_in_turns(runs, LOGINS))


def debops(bench: Bench) -> None:
    name = "server.example.org"
    first, later = (recap[name] for recap in json.loads(DEBOPS_RECAPS.read_text()))
    corpus.stock_test_hosts()
    engines = [replace(engine, environment=engine.environment | corpus.environment()) for engine in bench.engines]
    with booted() as host:
        # The roles keep their secrets beside the inventory's directory.
        hosts = bench.scratch / "debops/inventory/hosts"
        hosts.parent.mkdir(parents=True)
        hosts.write_text(host.inventory(name))
        bench.play(engines[0], hosts, "debops", counts=first)
        for engine in engines:
            run = partial(bench.play, engine, hosts, "debops", counts=later)
            bench.record("debops, no change", engine.name, run)


def latency(bench: Bench) -> None:
    """A run takes one delay longer for each round trip than it does through the same relay without a delay."""
    ours, delay = bench.engines[0], bench.options.delay
    with booted() as host:
        bench.play(ours, bench.inventory_of([host]), "converge", counts=FIRST_CONVERGE)
        for milliseconds in (0, delay):
            relay = f"{sys.executable} {TESTHOST.with_name('delay.py')} %h %p {milliseconds}"
            hosts = bench.scratch / "distant-host"
            hosts.write_text(host.inventory(ansible_ssh_common_args=f"{SSH_OPTIONS} -o 'ProxyCommand={relay}'"))
            no_change = partial(bench.play, ours, hosts, "converge", counts=LATER_CONVERGE)
            row = f"{milliseconds} ms away"
            bench.record(f"{row}: converge, no connection open", ours.name, partial(bench.afresh, no_change))
            bench.record(f"{row}: converge, no change", ours.name, no_change)
            calls = partial(bench.play, ours, hosts, "python-module", "-e", f"calls={bench.options.calls}")
            bench.record(f"{row}: python-module", ours.name, calls)
        for peer in bench.engines[1:]:
            run = partial(bench.play, peer, hosts, "converge", counts=LATER_CONVERGE)
            bench.record(f"{row}: converge, no change", peer.name, run)


def roles(bench: Bench) -> None:
    public_roles.print_table(bench.engines, bench.options.delay, bench.options.roles)


SCENARIOS: dict[str, Callable[[Bench], None]] = {
    "startup": startup,
    "templating": templating,
    "growth": growth,
    "inventory": inventory,
    "converge": converge,
    "python-module": python_module,
    "fleet": fleet,
    "debops": debops,
    "latency": latency,
    "roles": roles,
}
NEED_HOSTS = {"converge", "python-module", "fleet", "debops", "latency", "roles"}
