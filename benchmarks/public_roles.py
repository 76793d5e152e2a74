"""The public roles of lab/roles.yml, with nothing to change."""

import statistics
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from engines import Engine
from hosts import SSH_OPTIONS, TESTHOST, Host, booted, stop_control_masters
from measure import Timing, median, timed
from recap import parse_recap
from roles import STATE, Role, load_roles, stock

RUNS = 5


@dataclass(frozen=True)
class Figures:
    role: str
    ok: int
    seconds: float
    plan_seconds: float
    round_trips: float
    peer_seconds: dict[str, float]


def play(role: Role, engine: Engine, inventory: Path) -> tuple[Timing, int]:
    """Its cost, and the `ok` of its recap."""
    argv = [*engine.command, "-i", str(inventory), str(role.directory / "play.yml")]
    # A role that always reports a change makes a plan exit with 1.
    timing, output = timed(argv, role.environment() | engine.environment, codes=(0, 1) if "plan" in argv else (0,))
    return timing, sum(counts["ok"] for counts in parse_recap(output).values())


def seconds(role: Role, engine: Engine, inventory: Path) -> float:
    return median(lambda: play(role, engine, inventory)[0], RUNS).wall


def seconds_through_relay(role: Role, engine: Engine, host: Host, milliseconds: int) -> float:
    relay = f"{sys.executable} {TESTHOST.with_name('delay.py')} %h %p {milliseconds}"
    inventory = role.directory / "distant-inventory"
    inventory.write_text(host.inventory("node", ansible_ssh_common_args=f"{SSH_OPTIONS} -o 'ProxyCommand={relay}'"))
    stop_control_masters(STATE / f"ssh{role.number}")
    play(role, engine, inventory)
    return min(play(role, engine, inventory)[0].wall for _ in range(2))


def measure(role: Role, engines: list[Engine], delay: int) -> Figures:
    ours, *peers = engines
    print(f"roles: {role.name}", file=sys.stderr)
    role.fetch()
    inventory = role.directory / "inventory"
    with booted(numbers=f"{role.number}-{role.number}") as host:
        role.prepare(host)
        play(role, ours, inventory)
        _, ok = play(role, ours, inventory)
        planner = Engine("plan", [ours.command[0], "plan"], ours.environment)
        run, plan = seconds(role, ours, inventory), seconds(role, planner, inventory)
        # One run of a peer is long enough to be steady, and its login is a small part of it.
        of_peers = {peer.name: play(role, peer, inventory)[0].wall for peer in peers}
        near, far = map(partial(seconds_through_relay, role, ours, host), (0, delay))
        stop_control_masters(STATE / f"ssh{role.number}")
    return Figures(role.name, ok, run, plan, (far - near) * 1000 / delay, of_peers)


def print_table(engines: list[Engine], delay: int, names: list[str]) -> None:
    roles = [role for role in load_roles() if not names or role.name in names]
    stock(roles)
    rows = [measure(role, engines, delay) for role in roles]
    peers = [engine.name for engine in engines[1:]]
    print("| Role | `ok` | Round trips | churten s | `plan` s |" + "".join(f" {peer} s |" for peer in peers))
    print("|---|--:|--:|--:|--:|" + "--:|" * len(peers))
    for row in rows:
        theirs = "".join(f" {time:.1f} ({time / row.seconds:.0f}×) |" for time in row.peer_seconds.values())
        print(f"| {row.role} | {row.ok} | {row.round_trips:.0f} | {row.seconds:.3f} | {row.plan_seconds:.3f} |{theirs}")
    for peer in peers:
        ratios = [row.peer_seconds[peer] / row.seconds for row in rows]
        mean = statistics.geometric_mean(ratios)
        print(f"\nTimes faster than {peer}: {mean:.0f} (geometric mean), from {min(ratios):.0f} to {max(ratios):.0f}")
    trips, ok = sum(row.round_trips for row in rows), sum(row.ok for row in rows)
    print(f"\nRound trips for each `ok`: {trips / ok:.2f} ({trips:.0f} for {ok})")
    print(f"\nA plan ÷ a run: {statistics.geometric_mean(row.plan_seconds / row.seconds for row in rows):.2f}\n")
