"""Running other people's integration targets, each in a throwaway host, against any set of `ansible-*` commands."""

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from hosts import TESTHOST, booted

CORE_VERSION = "2.22.0"
LIMIT_SECONDS = 900

# Paths inside a host.
PYTHON = "/opt/python/bin/python3"
WORK = "/tmp/wörk-λ"  # Not ASCII, as under ansible-test.

# What ansible-test sets for any target, and churten's own settings.
ENVIRONMENT = {
    "PATH": "/opt/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/root",
    "LC_ALL": "C.UTF-8",
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": "/opt/wheels",
    "OUTPUT_DIR": f"{WORK}/output_dir",
    "ANSIBLE_INVENTORY": "/dev/null",
    "ANSIBLE_FORCE_HANDLERS": "true",
    "ANSIBLE_HOST_PATTERN_MISMATCH": "error",
    "ANSIBLE_DEPRECATION_WARNINGS": "false",
} | {name: value for name, value in os.environ.items() if name.startswith("CHURTEN_") and name != "CHURTEN_PYTHON"}

# Makes the mounted Python the host's `python3`, `python` and `pip`.
USE_PYTHON = f"""ln -s /opt/python/lib/libpython3* /usr/lib/; cd /usr/local/bin
printf '#!/bin/sh\\nexec {PYTHON} "$@"\\n' >python3; ln -s python3 python; sed 's/ "/ -m pip&/' python3 >pip
chmod +x pip python3; ln -s pip pip3"""

# What a target that needs `web` gets first. The authority is trusted, since the real file host has a public one.
START_WEB = f"""{PYTHON} /opt/lab/web_server.py >/run/web.log 2>&1 </dev/null &
timeout 60 sh -c 'until [ -s /run/web-is-ready ]; do sleep 0.1; done'; export HTTPTESTER=1"""
TRUST_WEB = 'cp "$(cat /run/web-is-ready)" /usr/local/share/ca-certificates/web.crt; update-ca-certificates'

Command = list[str | Path]


@dataclass(frozen=True)
class Needs:
    """A target's column `needs`, whose words README.md lists."""

    words: tuple[str, ...] = ()

    @classmethod
    def parse(cls, column: str) -> "Needs":
        return cls(tuple(word for word in column.split() if word != "-"))

    def of_kind(self, kind: str) -> list[str]:
        return [word.removeprefix(f"{kind}:") for word in self.words if word.startswith(f"{kind}:")]

    def preparations(self) -> list[str]:
        lines = []
        if installed := self.of_kind("installed"):
            lines.append(
                f"apt-get -qq update; DEBIAN_FRONTEND=noninteractive apt-get -qq install {' '.join(installed)}"
            )
        if "route" in self.words:
            lines.append("ip route add default dev eth0")
        if "web" in self.words or "files" in self.words:
            lines.append(START_WEB)
        if "files" in self.words:
            lines.append(TRUST_WEB)
        return lines


def read_table(name: str) -> list[dict[str, str]]:
    with TESTHOST.with_name(name).open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def check_denominator(everything: list[str], listed: Iterable[str]) -> int:
    """Fail unless each target is listed or has a reason in not-run.tsv. Gives how many of the latter are tests."""
    reasons, unlisted = read_table("not-run.tsv"), sorted(set(everything) - set(listed))
    rows = {
        name: next((row for row in reasons if any(fnmatch(name, it) for it in row["targets"].split())), None)
        for name in unlisted
    }
    if missing := [name for name, row in rows.items() if row is None]:
        sys.exit(f"these targets are neither listed nor in not-run.tsv: {' '.join(missing)}")
    return sum(row is not None and row["kind"] == "not runnable" for row in rows.values())


@dataclass(frozen=True)
class Suite:
    """Its downloads, its venv with ansible-core and its logs are in `state`."""

    state: Path
    # The unpacked source distribution, which a host has as /opt/sdist.
    sdist: Path
    environment: dict[str, str]
    # The shell commands that run a target.
    script: Callable[[str], str]
    needs: dict[str, Needs]

    @property
    def venv(self) -> Path:
        return self.state / "oracle"

    def _needed(self, *kinds: str) -> list[str]:
        return sorted({name for needs in self.needs.values() for kind in kinds for name in needs.of_kind(kind)})

    def fetch(self, libraries: list[str], package: str, members: list[str], debs: list[str]) -> None:
        """Get whatever is missing. `members` are the parts of the package's source to unpack; none means all."""
        pip: Command = [self.venv / "bin/python", "-m", "pip", "-q", "--disable-pip-version-check"]
        source_only = ["--no-deps", f"--no-binary={package.split('==')[0]}"]
        wheels = self.state / "wheels"
        commands: list[Command] = [
            [find_python(), "-m", "venv", self.venv],
            [*pip, "install", f"ansible-core=={CORE_VERSION}", "httpbin", *libraries, *self._needed("pip")],
            [*pip, "download", *source_only, "-d", self.state, package],
            ["tar", "-C", self.state, "--no-same-owner", "-xf", f"{self.sdist}.tar.gz", *members],
            *([*pip, "wheel", "-w", wheels, wheel] for wheel in self._needed("wheel")),
            [TESTHOST, "image"],
            [TESTHOST, "stock", *debs, *self._needed("deb", "installed")],
        ]
        wheels.mkdir(parents=True, exist_ok=True)
        record = self.state / "fetched"
        done = record.read_text().splitlines() if record.exists() else []
        for command in commands:
            if (line := " ".join(map(str, command))) not in done:
                subprocess.run(command, check=True, stdout=sys.stderr)
                done.append(line)
                record.write_text("\n".join(done))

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
        status, output, cpu_seconds = self._execute(name, commands)
        log = logs / f"{name.replace('/', '-')}.log"
        verdict = {0: "passed", 124: "timed out"}.get(status, f"exit {status}")
        signs = [r"ok=[1-9]\d*\b.*changed=", *self.needs.get(name, Needs()).of_kind("prints")]
        if status == 0 and not re.search("|".join(signs).encode(), output) and self._execute(name, idle)[0] == 0:
            verdict = "exit 0, but no sign that anything ran"
        log.write_bytes(output + f"\nverdict: {verdict} ({cpu_seconds:.1f} s of CPU)\n".encode())
        if verdict != "passed":
            print(f"FAIL {name}: {verdict}; see {log}\n", end="", flush=True)
        return verdict == "passed"

    def _execute(self, name: str, commands: Path) -> tuple[int, bytes, float]:
        prefix, site = (self.venv / "bin/python").resolve().parents[1], next(self.venv.glob("lib/*/site-packages"))
        mounts = {
            self.sdist: "/opt/sdist",
            prefix: "/opt/python",
            site: f"/opt/python/{site.relative_to(self.venv)}",
            commands: "/opt/bin",
            self.state / "wheels": "/opt/wheels",
            TESTHOST.parent: "/opt/lab",
        }
        binds = [f"--bind-ro={outside}:{inside}" for outside, inside in mounts.items()]
        needs = self.needs.get(name, Needs())
        script = "\n".join([USE_PYTHON, *needs.preparations(), self.script(name)])
        argv = ["env", "-i", *map("=".join, self.environment.items())]
        argv += ["timeout", "-k", "5", str(LIMIT_SECONDS), "bash", "-ec", script]
        if "booted" not in needs.words:
            return run_in_host([TESTHOST, "run", *binds, "--", *argv])
        with booted(*binds) as host:
            return run_in_host([TESTHOST, "enter", str(host.number), *argv])


def run_in_host(argv: Command) -> tuple[int, bytes, float]:
    """The exit status, the output and the CPU time. A daemon that still holds the output open is not waited for."""
    with tempfile.TemporaryFile() as log:
        with subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as host:
            assert host.stdout
            os.fchmod(host.stdout.fileno(), 0o666)  # Targets reopen /dev/stderr, and a host's root is not ours.
            copier = subprocess.Popen(["cat"], stdin=host.stdout, stdout=log)
            _, status, usage = os.wait4(host.pid, 0)
            host.returncode = os.waitstatus_to_exitcode(status)
        with suppress(subprocess.TimeoutExpired):
            copier.wait(2)
        copier.kill()
        copier.wait()
        log.seek(0)
        return host.returncode, log.read(), usage.ru_utime + usage.ru_stime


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


def summarize(results: dict[str, bool], group_of: Callable[[str], str], not_runnable: int) -> int:
    """Print the score of each group and of all, and give the exit status."""
    for group in sorted(set(map(group_of, results))):
        scores = [passed for name, passed in results.items() if group_of(name) == group]
        print(f"{group}: {sum(scores)}/{len(scores)}")
    print(f"{sum(results.values())} passed, {sum(not passed for passed in results.values())} failed")
    print(f"{not_runnable} of the suite's targets cannot run here; lab/not-run.tsv says why")
    return 0 if results and all(results.values()) else 1
