"""Running other people's integration targets, each in a throwaway host, against any set of `ansible-*` commands."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from hosts import TESTHOST

CORE_VERSION = "2.22.0"
LIMIT_SECONDS = 480

# Paths inside a host.
PYTHON = "/opt/python/bin/python3"
WORK = "/tmp/wörk-λ"  # Not ASCII, as under ansible-test.

# What ansible-test sets for any target, and churten's own settings.
ENVIRONMENT = {
    "PATH": "/opt/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/root",
    "LC_ALL": "C.UTF-8",
    "PIP_NO_INDEX": "1",
    "OUTPUT_DIR": f"{WORK}/output_dir",
    "ANSIBLE_INVENTORY": "/dev/null",
    "ANSIBLE_FORCE_HANDLERS": "true",
    "ANSIBLE_HOST_PATTERN_MISMATCH": "error",
    "ANSIBLE_DEPRECATION_WARNINGS": "false",
} | {name: value for name, value in os.environ.items() if name.startswith("CHURTEN_")}

# Makes the mounted Python the host's `python3`, `python` and `pip`.
USE_PYTHON = f"""ln -s /opt/python/lib/libpython3* /usr/lib/; cd /usr/local/bin
printf '#!/bin/sh\\nexec {PYTHON} "$@"\\n' >python3; ln -s python3 python; sed 's/ "/ -m pip&/' python3 >pip
chmod +x pip python3"""

Command = list[str | Path]


@dataclass(frozen=True)
class Suite:
    """Its downloads, its venv with ansible-core and its logs are in `state`."""

    state: Path
    # The unpacked source distribution, which a host has as /opt/sdist.
    sdist: Path
    environment: dict[str, str]
    # The shell commands that run a target.
    script: Callable[[str], str]

    @property
    def venv(self) -> Path:
        return self.state / "oracle"

    def fetch(self, wheels: list[str], package: str, members: list[str], debs: list[str]) -> None:
        """Get whatever is missing. `members` are the parts of the package's source to unpack; none means all."""
        ready, wanted = self.state / "ready", " ".join([CORE_VERSION, *wheels, *members, *debs])
        if ready.exists() and ready.read_text() == wanted:
            return
        pip: Command = [self.venv / "bin/python", "-m", "pip", "-q"]
        archive = Path(f"{self.sdist}.tar.gz")
        download: Command = [
            *pip,
            "download",
            "--no-deps",
            f"--no-binary={package.split('==')[0]}",
            "-d",
            self.state,
            package,
        ]
        commands: list[Command] = [
            [find_python(), "-m", "venv", "--clear", self.venv],
            [*pip, "install", f"ansible-core=={CORE_VERSION}", *wheels],
            *([] if archive.exists() else [download]),
            ["tar", "-C", self.state, "--no-same-owner", "-xf", archive, *members],
            [TESTHOST, "image"],
            [TESTHOST, "stock", *debs],
        ]
        for command in commands:
            subprocess.run(command, check=True, stdout=sys.stderr)
        ready.write_text(wanted)

    def run(self, names: list[str], args: argparse.Namespace) -> dict[str, bool]:
        """Whether each target passes. `args` are those of `add_arguments`."""
        directory = args.bin or self.venv / "bin"
        if not (commands := {path.name: path for path in directory.glob("ansible*") if path.is_file()}):
            sys.exit(f"there are no ansible commands in {directory}")
        logs = self.state / "logs" / ("oracle" if args.oracle else "bin")
        logs.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.state) as scratch, ThreadPoolExecutor(args.jobs) as pool:
            tested = self._stage(commands, Path(scratch, "tested"))
            idle = self._stage(dict.fromkeys(commands, Path("/bin/true")), Path(scratch, "idle"))
            verdicts = pool.map(lambda name: self._check(name, tested, idle, logs), names)
            return dict(zip(names, verdicts, strict=True))

    def _stage(self, commands: dict[str, Path], directory: Path) -> Path:
        """Copy commands to where a host can read them; links to one file stay links to one copy."""
        (directory / ".real").mkdir(parents=True)
        for name, command in commands.items():
            copy = directory / ".real" / command.resolve().name
            copy.write_bytes(
                command.read_bytes().replace(f"#!{self.venv}/bin/python".encode(), f"#!{PYTHON}".encode(), 1)
            )
            copy.chmod(0o755)
            (directory / name).symlink_to(copy.relative_to(directory))
        return directory

    def _check(self, name: str, commands: Path, idle: Path, logs: Path) -> bool:
        started = time.monotonic()
        status, output = self._execute(name, commands)
        seconds, log = time.monotonic() - started, logs / f"{name.replace('/', '-')}.log"
        verdict = {0: "passed", 124: "timed out"}.get(status, f"exit {status}")
        if status == 0 and not re.search(rb"ok=[1-9]\d*\b.*changed=", output) and self._execute(name, idle)[0] == 0:
            verdict = "exit 0, but no sign that anything ran"
        log.write_bytes(output + f"\nverdict: {verdict} ({seconds:.1f} s)\n".encode())
        if verdict != "passed":
            print(f"FAIL {name}: {verdict}; see {log}\n", end="", flush=True)
        return verdict == "passed"

    def _execute(self, name: str, commands: Path) -> tuple[int, bytes]:
        prefix, site = (self.venv / "bin/python").resolve().parents[1], next(self.venv.glob("lib/*/site-packages"))
        mounts = {
            self.sdist: "/opt/sdist",
            prefix: "/opt/python",
            site: f"/opt/python/{site.relative_to(self.venv)}",
            commands: "/opt/bin",
        }
        argv = [str(TESTHOST), "run", *(f"--bind-ro={outside}:{inside}" for outside, inside in mounts.items()), "--"]
        argv += ["env", "-i", *map("=".join, self.environment.items())]
        argv += ["timeout", "-k", "5", str(LIMIT_SECONDS), "bash", "-ec", self.script(name)]
        with subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as host:
            assert host.stdout
            os.fchmod(host.stdout.fileno(), 0o666)  # Targets reopen /dev/stderr, and a host's root is not ours.
            output = host.stdout.read()
        return host.returncode, output


def find_python() -> Path:
    """A Python >= 3.13 with a prefix of its own, which can be mounted in a host."""
    pyenv = Path(os.getenv("PYENV_ROOT") or Path.home() / ".pyenv")
    probe = "import sys; assert sys.version_info >= (3, 13) and sys.base_prefix != '/usr'"
    for directory in [*map(Path, os.get_exec_path()), *sorted(pyenv.glob("versions/3.*/bin"))]:
        for python in sorted(directory.glob("python3.[1-9][0-9]")):
            if subprocess.run([python, "-c", probe], capture_output=True, check=False).returncode == 0:
                return python
    sys.exit("this needs a Python >= 3.13 outside /usr, on PATH or in pyenv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("--bin", type=Path, metavar="DIR", help="directory with the ansible-* commands to test")
    subject.add_argument("--oracle", action="store_true", help=f"test ansible-core {CORE_VERSION} itself")
    parser.add_argument("--jobs", type=int, default=2, metavar="N")


def summarize(results: dict[str, bool], group_of: Callable[[str], str]) -> int:
    """Print the score of each group and of all, and give the exit status."""
    for group in sorted(set(map(group_of, results))):
        scores = [passed for name, passed in results.items() if group_of(name) == group]
        print(f"{group}: {sum(scores)}/{len(scores)}")
    print(f"{sum(results.values())} passed, {sum(not passed for passed in results.values())} failed")
    return 0 if results and all(results.values()) else 1
