"""Run the workloads under churten and its peers, and print what each took as a Markdown table.

Fails if churten or ansible-core fails a workload, gives another recap than expected, or changes anything on a host
that the other has converged. The workloads on test hosts need root.
"""

import argparse
import json
import os
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from engines import PEER_SETUP, churten
from measure import Fault, Timing
from scenarios import NEED_HOSTS, SCENARIOS, Bench


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    option = parser.add_argument
    option(
        "workloads", nargs="*", metavar="WORKLOAD", choices=SCENARIOS, help=f"of {', '.join(SCENARIOS)}; default all"
    )
    option(
        "--peers", nargs="*", default=["ansible"], choices=PEER_SETUP, help="default ansible; none for churten alone"
    )
    option("--records", nargs="+", type=int, default=[3000], metavar="N", help="of templating, a multiple of 300")
    option("--hosts", nargs="+", type=int, default=[100], metavar="N", help="of inventory, a multiple of 100")
    option("--items", nargs="+", type=int, default=[1000], metavar="N", help="of growth")
    option("--delay", type=int, default=50, metavar="MS", help="of latency and roles, there and back")
    option("--roles", nargs="+", default=[], metavar="ROLE", help="of lab/roles.yml; default all")
    option("--calls", type=int, default=100, metavar="N", help="of python-module")
    option("--fleet", type=int, default=20, metavar="N", help="hosts and forks of fleet")
    option("--repeat", type=int, default=100, metavar="N", help="take the median of this many runs, or of ten seconds'")
    option("--json", type=Path, metavar="FILE", help="also write the figures here")
    options = parser.parse_args()
    options.workloads = options.workloads or list(SCENARIOS)
    if os.geteuid() != 0 and (remote := NEED_HOSTS.intersection(options.workloads)):
        parser.error(f"test hosts need root: run as root, or name other workloads than {', '.join(sorted(remote))}")
    return options


def print_table(results: dict[str, dict[str, Timing | Fault]]) -> None:
    print("| Workload | Engine | Wall s | Controller CPU s | Machine CPU s | Peak MiB | Wall ÷ churten's |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for row, by_engine in results.items():
        ours = by_engine["churten"]
        for engine, result in by_engine.items():
            if isinstance(result, Fault):
                print(f"| {row} | {engine} | fails | | | | |")
                continue
            ratio = f"{result.wall / ours.wall:.2f}" if isinstance(ours, Timing) and result is not ours else ""
            costs = f"{result.wall:.3f} | {result.cpu:.3f} | {result.machine_cpu:.2f} | {result.peak_mib:.0f}"
            print(f"| {row} | {engine} | {costs} | {ratio} |")


def main() -> int:
    options = parse_arguments()
    engines = [churten(), *(PEER_SETUP[name]() for name in options.peers)]
    with tempfile.TemporaryDirectory(prefix="bench") as scratch:
        bench = Bench(engines, options, Path(scratch))
        for name in options.workloads:
            try:
                SCENARIOS[name](bench)
            finally:
                bench.disconnect()
    print_table(bench.results)
    if options.json:
        text = json.dumps(bench.results, indent=2, default=lambda it: asdict(it) if isinstance(it, Timing) else None)
        options.json.write_text(text + "\n")
    judged = [by_engine.get(name) for by_engine in bench.results.values() for name in ("churten", "ansible")]
    return int(any(isinstance(result, Fault) for result in judged))


if __name__ == "__main__":
    sys.exit(main())
