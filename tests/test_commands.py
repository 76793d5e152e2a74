"""The commands, replayed against transcripts.

A case is a directory in `commands/` with its files and a `transcript.txt`: each `$ ` line is a shell command, followed by
its standard output and, unless that is 0, `[exit N]`. Cases whose names start with `own-` show what only churten does.
The others are recorded from ansible-core:

    RECORD=1 pytest tests/test_commands.py -k CASE
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import Engine

CASES = sorted(Path(__file__).with_name("commands").iterdir())


def transcribe(case: Path, commands: Path) -> str:
    """Run a case's commands in a scratch copy, which the transcript calls `$PWD`."""
    transcript = []
    with tempfile.TemporaryDirectory() as scratch:
        directory = shutil.copytree(case, Path(scratch, "case")).resolve()
        env = {"PATH": f"{commands}:{os.defpath}", "HOME": str(directory), "LC_ALL": "C.UTF-8"}
        for line in (case / "transcript.txt").read_text().splitlines():
            if line.startswith("$ "):
                done = subprocess.run(
                    line[2:],
                    check=False,
                    shell=True,
                    cwd=directory,
                    env=env,
                    input="",
                    capture_output=True,
                    text=True,
                    timeout=60,
                )
                output = done.stdout.replace(str(directory), "$PWD").splitlines()
                transcript += [line, *map(str.rstrip, output), *[f"[exit {done.returncode}]"] * bool(done.returncode)]
    return "\n".join(transcript) + "\n"


@pytest.fixture(scope="module")
def links(churten_binary: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    directory = tmp_path_factory.mktemp("links")
    subprocess.run([churten_binary, "link", directory], check=True, capture_output=True)
    (directory / "churten").symlink_to(churten_binary)
    return directory


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_transcript(case: Path, links: Path, oracle_bin: Path) -> None:
    if os.getenv("RECORD"):
        (case / "transcript.txt").write_text(transcribe(case, links if case.name.startswith("own-") else oracle_bin))
    assert transcribe(case, links) == (case / "transcript.txt").read_text()


def test_every_builtin_module_has_a_page_without_ansible_core(churten: Engine, oracle_bin: Path) -> None:
    files = oracle_bin.parent.glob("lib/*/site-packages/ansible/modules/[a-z]*.py")
    names = sorted(f"ansible.builtin.{file.stem}" for file in files if file.stem != "async_wrapper")
    without_core = {"CHURTEN_PYTHON": "/bin/false"}
    assert [line.split()[0] for line in churten.run("doc", "-l", env=without_core).stdout.splitlines()] == names
    pages = json.loads(churten.run("doc", "--json", *names, env=without_core).expect().stdout)
    assert [name for name in names if not pages[name]["doc"]["short_description"]] == []
    assert list(pages["ansible.builtin.debug"]["doc"]["options"]) == ["msg", "var", "verbosity"]
