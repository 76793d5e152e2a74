"""Real projects' YAML, loaded and written back by churten and by ansible-core. CORPUS names a directory of them."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def described_by_ansible(path: Path) -> list[str] | None:
    from ansible.errors import AnsibleError
    from ansible.parsing.utils.yaml import from_yaml
    from ansible.plugins.filter.core import to_nice_yaml, to_yaml

    try:
        value = from_yaml(path.read_bytes().decode())
    except AnsibleError:
        return None
    return [repr(value), to_yaml(value), to_nice_yaml(value)]


@pytest.mark.skipif(not os.getenv("CORPUS"), reason="CORPUS is not set")
def test_each_file_reads_and_writes_as_in_ansible(monkeypatch: pytest.MonkeyPatch) -> None:
    # A template sees what an alias stands for as a copy, so the filters write no anchors for it.
    monkeypatch.setattr("yaml.representer.SafeRepresenter.ignore_aliases", lambda *_: True)
    paths = [path for path in Path(os.environ["CORPUS"]).absolute().rglob("*.y*ml") if path.is_file()]
    command = ["cargo", "run", "--quiet", "--package", "churten_yaml", "--example", "describe"]
    answers = subprocess.check_output(command, input="\n".join(map(str, paths)), text=True, cwd=ROOT).splitlines()
    pairs = zip(paths, answers, strict=True)
    assert paths
    assert [path for path, answer in pairs if json.loads(answer) != described_by_ansible(path)] == []
