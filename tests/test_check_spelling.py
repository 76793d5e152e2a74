"""One mistake gives one and the same rule's finding, however its templates are spelt."""

import json
import re

import pytest
from harness import Engine

RESULTS = "- {command: w, register: load}\n- {stat: {path: /a}, register: lock}\n"


def in_full(text: str) -> str:
    """Only Ansible's own filters and tests have a full name."""
    return re.sub(r"(\| |is (?:not )?)(bool|regex_search|dict2items|ternary|failed)\b", r"\1ansible.builtin.\2", text)


SPELLINGS = {
    "as usual": lambda text: text,
    "full names": in_full,
    "aliases": lambda text: text.replace("| default", "| d").replace("| length", "| count"),
    "subscripts": lambda text: re.sub(r"\.([a-z_]+)\b(?!\()", r"['\1']", text),
    "no spaces": lambda text: re.sub(r" (\||==|!=|<|>) ", r"\1", text),
    "undefined": lambda text: text.replace("is not defined", "is undefined"),
    "parentheses": lambda text: f"({text})",
}

# A condition, and the rule that faults it.
CONDITIONS = {
    "lock.stat.exists is defined": "pointless-test",
    "lock.stat.exists is not defined": "pointless-test",
    "load.failed is defined": "pointless-test",
    "load | length > 0": "pointless-test",
    "load.stdout_lines | length < 0": "pointless-test",
    "ansible_local.a | default('') is defined": "pointless-test",
    "load.stdout | regex_search('a') == true": "pointless-test",
    "load.stdout_lines | length | bool": "filter-input",
    "load.stdout | lower == 'Up'": "never-equal",
    "lock.stat.mode == '644'": "never-equal",
    "ansible_eth0.ipv4.macaddress != ''": "missing-attribute",
    "ansible_local.a is not defined and ansible_local.a > 1": "misplaced-guard",
    "ansible_local.a | default(ansible_local.a ~ 'b') != ''": "misplaced-guard",
    "load.stdout | int > 1.5": "faulty-logic",
    "load.stdout_lines | length > 0": None,
    "load is failed or lock.stat.exists | bool": None,
    "ansible_local.a | default('') != ''": None,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize(("condition", "rule"), CONDITIONS.items())
def test_spelling_changes_no_finding(churten: Engine, condition: str, rule: str | None, spelling: str) -> None:
    churten.write("roles/web/tasks/main.yml", f"{RESULTS}- ping:\n  when: >-\n    {SPELLINGS[spelling](condition)}\n")
    findings = json.loads(churten.run("check", "--format", "json").stdout)
    assert [finding["rule"] for finding in findings] == ([rule] if rule else [])
