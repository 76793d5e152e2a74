"""A native twin stands in for a collection's module only where it was compared with it."""

import hashlib
import json
import shutil

import corpus
import pytest
from conftest import ROOT
from generate import MODULES
from harness import LOCALHOST

COMPARED = [
    line.split("\t") for line in (ROOT / "crates/churten_modules/src/collections/compared.tsv").read_text().splitlines()
]
IN_PYTHON = "runs as the collection's Python module"
TASK = "- ansible.posix.sysctl: {name: vm.swappiness, value: 7, reload: false, sysctl_file: '{{ playbook_dir }}/f'}"


@pytest.mark.parametrize(("module", "version", "checksum"), COMPARED, ids=[row[0] for row in COMPARED])
def test_generated_tasks_compare_the_listed_file(module, version, checksum):
    namespace, collection, name = module.split(".")
    home = corpus.fetch() / "ansible_collections" / namespace / collection
    assert module in MODULES
    assert json.loads((home / "MANIFEST.json").read_text())["collection_info"]["version"] == version
    assert hashlib.sha256((home / f"plugins/modules/{name}.py").read_bytes()).hexdigest() == checksum


@pytest.mark.parametrize(
    ("file", "old", "new", "is_native"),
    [
        pytest.param("f", "", "", True, id="as compared"),
        pytest.param("f", "\n", "\r\n", False, id="a file that the twin leaves alone"),
        pytest.param("MANIFEST.json", '"version": "', '"version": "9', False, id="another version"),
        pytest.param("plugins/modules/sysctl.py", "import os\n", "import os  # Patched.\n", False, id="patched"),
    ],
)
def test_who_does_the_work(churten, file, old, new, is_native):
    home = churten.directory / "collections/ansible_collections/ansible/posix"
    shutil.copytree(corpus.fetch() / "ansible_collections/ansible/posix", home, ignore=shutil.ignore_patterns("tests"))
    settings = churten.write("f", "# mine\n")
    edited = settings if file == "f" else home / file
    edited.write_text(edited.read_text().replace(old, new))
    run = churten.tasks(TASK, LOCALHOST, "-v").expect(0)
    assert (IN_PYTHON not in run.output) == is_native
    assert settings.read_bytes() == b"# mine\nvm.swappiness=7\n"
