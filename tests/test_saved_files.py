"""A project's files as editors save them give the clean files' result, or the cause is named."""

from collections.abc import Callable

import pytest
from harness import Engine, Run

PROJECT = {
    "ansible.cfg": "[defaults]\ninventory = hosts.ini,more.yml\nvault_password_file = password\n",
    "hosts.ini": "[web]\none ansible_connection=local city=Zürich\n\n[web:vars]\nworkers=4\n",
    "more.yml": "web:\n  vars:\n    colour: grün\n",
    "group_vars/all.yml": "motd: |\n  first\n  second\nsize: 2\n",
    "extra.json": '{\n  "ratio": 1.5\n}\n',
    "password": "pässword\n",
    "play.yml": """\
- hosts: web
  gather_facts: false
  vars_files: [secret.yml]
  tasks:
    - copy:
        dest: result
        content: "{{ [city, workers, colour, motd, size, ratio, token] | string }}"
""",
}
RESULT = r"['Zürich', 4, 'grün', 'first\nsecond\n', 2, 1.5, 'opened']"

HARMLESS: dict[str, Callable[[str], str]] = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "a byte order mark": lambda text: text if text == PROJECT["password"] else "\ufeff" + text,
    "no last newline": str.rstrip,
    "blank lines at the end": lambda text: text + "\n  \n\n",
}


@pytest.fixture
def project(churten: Engine) -> Engine:
    for name, text in PROJECT.items():
        churten.write(name, text)
    churten.run("vault", "encrypt", churten.write("secret.yml", "token: opened\n")).expect()
    return churten


def run(project: Engine) -> Run:
    return project.playbook("play.yml", "-e", "@extra.json")


@pytest.mark.parametrize("way", HARMLESS)
def test_the_result_is_that_of_clean_files(project: Engine, way: str) -> None:
    for name in [*PROJECT, "secret.yml"]:
        path = project.directory / name
        path.write_bytes(HARMLESS[way](path.read_text()).encode())
    run(project).expect()
    assert (project.directory / "result").read_text() == RESULT


@pytest.mark.parametrize("name", PROJECT)
def test_utf_16_is_named(project: Engine, name: str) -> None:
    (project.directory / name).write_text(PROJECT[name], encoding="utf-16")
    assert "save it as UTF-8" in run(project).stderr


@pytest.mark.parametrize(
    ("name", "clean", "typed", "cause"),
    [
        ("play.yml", "    - copy", "\t- copy", "indent with spaces"),
        ("play.yml", "hosts: ", "hosts:\u00a0", "no-break space"),
        ("ansible.cfg", "]\n", "]\nforks = 7  # enough\n", "a comment after a value starts with `;`"),
        ("password", "p", "\ufeffp", "starts with a byte order mark"),
    ],
)
def test_a_slip_is_named(project: Engine, name: str, clean: str, typed: str, cause: str) -> None:
    (project.directory / name).write_text(PROJECT[name].replace(clean, typed, 1))
    failed = run(project)
    assert failed.code > 0 and cause in failed.stderr, failed.output
