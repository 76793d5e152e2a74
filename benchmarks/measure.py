"""Timing a command."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

# A slow engine is not run again once it has had this long.
BUDGET_SECONDS = 10


class Fault(Exception):
    """A run that did not do the work, and so does not count."""


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    """Seconds of the command and of the children that it waited for."""
    machine_cpu: float
    """Seconds of the whole machine, which includes the test hosts."""
    peak_mib: float


def machine_seconds() -> float:
    user, nice, system, _idle, _waiting, hard, soft = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + hard + soft) / os.sysconf("SC_CLK_TCK")


def timed(
    argv: Sequence[str | Path], environment: Mapping[str, str], codes: Sequence[int] = (0,)
) -> tuple[Timing, str]:
    """Run a command, which must exit with one of `codes`, and return its cost and its output."""
    with tempfile.TemporaryFile() as log:
        busy, started = machine_seconds(), time.perf_counter()
        process = subprocess.Popen(argv, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        timing = Timing(wall, usage.ru_utime + usage.ru_stime, machine_seconds() - busy, usage.ru_maxrss / 1024)
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read().decode(errors="replace")
    if process.returncode not in codes:
        raise Fault(f"exit status {process.returncode}\n{output[-1500:]}")
    return timing, output


def with_memory_of(word: str, run: Callable[[], Timing]) -> Timing:
    """The run's timing, with the most memory that all processes with `word` in their command line had together."""
    with ThreadPoolExecutor() as pool:
        running, peak = pool.submit(run), 0.0
        while not running.done():
            peak = max(peak, sum(_share_mib(process, word) for process in Path("/proc").glob("[0-9]*")))
            time.sleep(0.05)
    return replace(running.result(), peak_mib=peak)


def _share_mib(process: Path, word: str) -> float:
    """Its proportional set size, in which a page that several processes share counts once in all."""
    try:
        if word.encode() not in (process / "cmdline").read_bytes():
            return 0
        return int((process / "smaps_rollup").read_text().partition("Pss:")[2].split()[0]) / 1024
    except (OSError, IndexError):
        return 0  # It has ended.


def median(run: Callable[[], Timing], times: int) -> Timing:
    timings = [run()]
    while len(timings) < times and sum(timing.wall for timing in timings) < BUDGET_SECONDS:
        timings.append(run())
    return _middle(timings)


def medians_in_turns(runs: Mapping[str, Callable[[], Timing]], times: int) -> dict[str, Timing]:
    """The runs take turns, so that the machine's changing speed falls on all alike."""
    rounds = [{name: run() for name, run in runs.items()} for _ in range(times)]
    return {name: _middle([each[name] for each in rounds]) for name in runs}


def _middle(timings: list[Timing]) -> Timing:
    return sorted(timings, key=lambda timing: timing.wall)[(len(timings) - 1) // 2]
