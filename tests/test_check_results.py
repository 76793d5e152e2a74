"""A result, or a part of one, in the place of the member that is meant."""

import json

import pytest
from harness import Engine

REGISTERING = """
- {command: w, register: load, ignore_errors: true}
- {stat: {path: /a}, register: config}
- {find: {paths: /a}, register: logs}
- {command: "w {{ item }}", loop: [a, b], register: loads}
- {acme.cloud.server: , register: server}
- {slurp: {src: /a}, register: file}
"""
WHEN, SHOW, LOOP = '{ping: , when: "%s"}', '{debug: {msg: "{{ %s }}"}}', '{debug: {var: item}, loop: "{{ %s }}"}'

# The rule, a task, and what it lacks at its `@`.
CASES = [
    ("never-equal", WHEN % "load@ != 0", ".rc"),
    ("never-equal", WHEN % "load@ not in [0, 1]", ".rc"),
    ("never-equal", WHEN % "server@ == true", ".changed"),
    ("never-equal", WHEN % "config.stat@ == false", ".exists"),
    ("never-equal", WHEN % "web_peers@ == 0", " | length"),
    ("never-equal", WHEN % "inventory_hostname in load@", ".stdout"),
    ("never-equal", WHEN % "'not found' in server@", ".msg"),
    ("pointless-test", WHEN % "not config.stat@", ".exists"),
    ("pointless-test", SHOW % "'a' if config.stat@ else 'b'", ".exists"),
    ("pointless-test", SHOW % "load@ | ternary('a', 'b')", ".stdout"),
    ("missing-attribute", WHEN % "config@.isdir is defined", ".stat"),
    ("missing-attribute", WHEN % "config@.exists | default(false)", ".stat"),
    ("missing-attribute", SHOW % "logs@[0].path", ".files"),
    ("missing-attribute", SHOW % "loads@[0].stdout", ".results"),
    ("parameter-type", '{command: "gzip {{ item@ }}", loop: "{{ logs.files }}"}', ".path"),
    ("loop-input", LOOP % "loads@ | default([])", ".results"),
    ("loop-input", LOOP % "load.stdout@ | default([])", "_lines"),
    ("filter-input", SHOW % "load.stdout@ | map('trim')", "_lines"),
    ("filter-input", SHOW % "load.stdout@ | community.general.json_query('a')", " | from_json"),
    ("filter-input", WHEN % "file.content@ | int > 0", " | b64decode"),
    ("filter-input", SHOW % "(file.content@).split(':')", " | b64decode"),
    ("filter-input", '{lineinfile: {path: /a, line: "{{ file.content@ }}"}}', " | b64decode"),
    ("filter-input", '{ansible.posix.authorized_key: {user: a, key: "{{ file.content@ }}"}}', " | b64decode"),
]
RIGHT = [
    SHOW % "load.stdout if load else ''",
    WHEN % "not config.stat or not config.stat.exists",
    WHEN % "'rc' in load",
    WHEN % "load.rc | default('') == ''",
    SHOW % "load.stdout | default([]) | length",
    WHEN % "load.stdout | default([]) == []",
    SHOW % "ansible_facts.ansible_local | default({})",
]


def rules_broken(churten: Engine, task: str) -> list[str]:
    churten.write("roles/web/defaults/main.yml", "web_peers: []")
    churten.write("roles/web/tasks/main.yml", f"{REGISTERING}- {task}\n")
    return [finding["rule"] for finding in json.loads(churten.run("check", "--format", "json").stdout)]


@pytest.mark.parametrize(("rule", "task", "lacking"), CASES)
def test_only_the_task_without_it_is_faulted(churten: Engine, rule: str, task: str, lacking: str) -> None:
    assert rules_broken(churten, task.replace("@", "")) == [rule]
    assert rules_broken(churten, task.replace("@", lacking)) == []


@pytest.mark.parametrize("task", RIGHT)
def test_a_harmless_use_is_left_alone(churten: Engine, task: str) -> None:
    assert rules_broken(churten, task) == []


@pytest.mark.parametrize("expression", ["ansible_facts.@services", "ansible_facts['@os_family'] | default('a')"])
def test_a_fact_has_no_prefix_among_the_facts(churten: Engine, expression: str) -> None:
    task = "service_facts:\n- " + SHOW % expression
    assert rules_broken(churten, task.replace("@", "ansible_")) == ["missing-attribute"]
    assert rules_broken(churten, task.replace("@", "")) == []
