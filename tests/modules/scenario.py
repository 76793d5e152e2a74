"""Runs a scenario under one engine, and brings what happened into a form that can be compared."""

import hashlib
import json
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from harness import Engine
from hosts import Host

HERE = Path(__file__).resolve().parent
RUNS = ("check", "first", "second")
NOT_TASK = ("before", "vary", "ignore")

ALWAYS_VARY = {"start", "end", "stop", "delta", "elapsed", "atime", "mtime", "ctime", "inode", "dev", "version", "date"}
ALWAYS_IGNORED = {"ansible_parsed", "exception", "deprecations", "discovered_interpreter_python"}
CHANCE = [
    (re.compile(r"\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~"), ".BACKUP~"),
    (
        re.compile(r"[\w/.-]*/(ansible-tmp|ansible-local|ansible_[\w.]+_payload|ansible-moduletmp|churten-)[\w/.~-]*"),
        "TEMPORARY",
    ),
    (re.compile(r"\bansible\.(legacy|builtin)\."), ""),
]

# Git's own files hold times, so a scenario that cares about them asks Git.
SURVEY = r"""
find /w -mindepth 1 -name .git -prune -o -type f -printf '%P %M %u:%g links=%n\n' -o -printf '%P %M %u:%g %l\n'
find /w -name .git -prune -o -type f -exec cksum {} +
"""

Record = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Scenario:
    name: str
    settings: dict[str, Any]

    @classmethod
    def load(cls, path: Path) -> "Scenario":
        return cls(path.stem, yaml.safe_load(path.read_text()))

    @property
    def steps(self) -> list[dict[str, Any]]:
        return list(self.settings["steps"])

    @property
    def fingerprint(self) -> str:
        """Changes with anything that bears on what the oracle does."""
        parts = [
            {key: part[key] for key in part if key not in ("vary", "ignore", "additions", "steps")}
            for part in [self.settings, *self.steps]
        ]
        return hashlib.sha1(json.dumps(parts).encode()).hexdigest()

    def run(self, engine: Engine, host: Host, probe: str) -> Record:
        """`probe` is the module that runs the harness's own scripts: whichever is quickest under this engine."""
        self._prepare(engine, host)
        output = engine.directory / "results.json"
        play = {"hosts": "all", "gather_facts": False, "ignore_errors": True, "tasks": self._tasks(probe, output)}
        inventory = engine.write("inventory", host.inventory("twin", ansible_user="root", ansible_pipelining=True))
        playbook = engine.write("play.yml", yaml.safe_dump([play], sort_keys=False))
        # By default, ansible-core spends much of its time asking whether a task has ended.
        engine.write("ansible.cfg", "[defaults]\ninternal_poll_interval = 0.01\n")
        running = engine.start(
            *engine.playbook_command, "--diff", "-i", inventory, playbook, env={"CHURTEN_NATIVE_ONLY": "1"}
        )
        running.finish(seconds=1200).expect(0)
        results = json.loads(_stable(output.read_text().replace(str(engine.directory), "CONTROLLER")))
        surveys = _stable(host.shell("cd /run/probe; grep -a '' *; echo end")).split("\n")
        return {step["name"]: _step_record(index, results, surveys) for index, step in enumerate(self.steps)}

    def _prepare(self, engine: Engine, host: Host) -> None:
        host.shell("rm -rf /w /run/probe; mkdir -p /w /run/probe /opt/fixtures")
        for fixture in HERE.glob("fixtures/*.*"):
            if fixture.name in json.dumps(self.settings):
                host.shell(f"cat >/opt/fixtures/{fixture.name}", stdin=fixture.read_text())
        host.shell("cat >/run/survey", stdin=f"echo surveyed\n{SURVEY}{self.settings.get('watch', '')}\ntrue\n")
        host.shell(f"umask 022; cd /w\n{self.settings.get('setup', '')}")
        subprocess.run(
            ["sh", "-ec", f"umask 022\n{self.settings.get('controller', '')}"], cwd=engine.directory, check=True
        )

    def _tasks(self, probe: str, output: Path) -> list[dict[str, Any]]:
        def survey(label: str, first: str = "") -> dict[str, Any]:
            script = f"set -e; cd /w\n{first}\nLC_ALL=C sh /run/survey >/run/probe/{label} 2>&1"
            return {probe: script, "ignore_errors": False}

        tasks = []
        for index, step in enumerate(self.steps):
            task = {key: value for key, value in step.items() if key not in NOT_TASK}
            if index == 0 or "before" in step:
                tasks.append(survey(f"before{index}", step.get("before", "")))
            for run in RUNS:
                tasks += [task | {"check_mode": run == "check", "register": f"{run}{index}"}, survey(f"{run}{index}")]
        names = ", ".join(f"{run}{index}={run}{index}" for index in range(len(self.steps)) for run in RUNS)
        save = {"content": "{{ dict(" + names + ") | to_json }}", "dest": str(output)}
        local = {"ansible_python_interpreter": "{{ ansible_playbook_python }}"}
        return [
            *tasks,
            {"copy": save, "delegate_to": "localhost", "vars": local, "diff": False, "ignore_errors": False},
        ]

    def comparable(self, step: dict[str, Any], record: dict[str, Any]) -> dict[str, Any]:
        """One value for each path, such as `first.stat.mode`."""
        vary = {*ALWAYS_VARY, *self.settings.get("vary", []), *step.get("vary", [])}
        ignore = {*ALWAYS_IGNORED, *self.settings.get("ignore", []), *step.get("ignore", [])}

        def flatten(path: str, key: str, value: Any) -> dict[str, Any]:
            if key == "warnings":
                value = [warning for warning in value if not warning.startswith("Module remote_tmp")]
            if key in ignore or (key == "warnings" and not value):
                return {}
            if key in vary:
                return {path: f"any {type(value).__name__}"}
            if key in ("files", "directories") and isinstance(value, list):
                # These come in the file system's order.
                value = sorted(value, key=lambda item: item["path"] if isinstance(item, dict) else item)
            if key in self.settings.get("unordered", []):
                value = sorted(value, key=lambda item: json.dumps(item, sort_keys=True))
            if not value or not isinstance(value, dict | list) or key == "host_state":
                return {path: json.dumps(value)}
            members = value.items() if isinstance(value, dict) else enumerate(value)
            return {
                found: leaf
                for name, member in members
                for found, leaf in flatten(f"{path}.{name}", str(name), member).items()
            }

        # The reason for a skip is in churten's own words.
        runs = {
            run: {**it, "msg": "skipped"} if it.get("skipped") and "msg" in it else it for run, it in record.items()
        }
        return flatten("", "", runs)


def _stable(text: str) -> str:
    for pattern, replacement in CHANCE:
        text = pattern.sub(replacement, text)
    return text


def _step_record(index: int, results: dict[str, Any], surveys: list[str]) -> dict[str, Any]:
    """Each run's result, with the lines of the host's state that came and went."""

    def state(label: str) -> Counter[str]:
        return Counter(line.removeprefix(f"{label}:") for line in surveys if line.startswith(f"{label}:"))

    record = {}
    old = state(f"before{index}") or state(f"second{index - 1}")
    for run in RUNS:
        new = state(f"{run}{index}")
        changes = sorted(f"-{line}" for line in (old - new).elements()) + sorted(
            f"+{line}" for line in (new - old).elements()
        )
        record[run] = results[f"{run}{index}"] | {"host_state": changes}
        old = new
    return record
