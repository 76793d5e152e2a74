"""Times a play on mock switches, under churten and under ansible-core. Run it with the Python in .venv."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "lab"))

import devices


def measure(command: list[str], count: int, forks: int) -> float:
    """The seconds that one run takes, on switches of its own."""
    with tempfile.TemporaryDirectory() as scratch, devices.running("switch", Path(scratch, "mocks"), count) as switches:
        inventory, output = Path(scratch, "inventory"), Path(scratch, "output")
        inventory.write_text("".join(switches.inventory(f"switch{port}", port) for port in switches.ports))
        settings = os.environ | devices.environment() | {"HOME": scratch, "CHURTEN_PYTHON": sys.executable}
        # On a small machine, ansible-core leaves a device waiting for longer than its connections last by default.
        settings |= {"ANSIBLE_PERSISTENT_CONNECT_TIMEOUT": "600", "ANSIBLE_PERSISTENT_COMMAND_TIMEOUT": "600"}
        argv = [*command, "-i", str(inventory), "-f", str(forks), str(ROOT / "benchmarks/workloads/network/play.yml")]
        started = time.monotonic()
        with output.open("w") as file:
            code = subprocess.call(argv, env=settings, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
        seconds = time.monotonic() - started
        if code != 0 or switches.log().count("LOGIN") != count:
            sys.exit(f"{command[0]} failed, or logged in more than once:\n{output.read_text()[-3000:]}")
        return seconds


def main() -> None:
    engines = {
        "churten": [os.getenv("CHURTEN") or str(ROOT / "target/release/churten"), "playbook"],
        "ansible-core": [str(Path(sys.executable).with_name("ansible-playbook"))],
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", nargs="*", choices=list(engines), help="by default both")
    parser.add_argument("--devices", type=int, default=50)
    parser.add_argument("--forks", type=int, default=50)
    options = parser.parse_args()
    seconds = {name: measure(engines[name], options.devices, options.forks) for name in options.engine or engines}
    for name, taken in seconds.items():
        print(f"{name}: {taken:.1f} s")
    if len(seconds) == len(engines):
        print(f"ratio: {seconds['ansible-core'] / seconds['churten']:.1f}")


if __name__ == "__main__":
    main()
