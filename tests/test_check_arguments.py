"""Arguments and patterns that are of the right type, and still do not do what is meant."""

import json

import pytest
from harness import Engine

FETCH = "get_url: {dest: /a, url: 'https://127.0.0.1/a', checksum: '%s'}"
LINE = "lineinfile: {path: /a, regexp: %s, line: %s}"
SHOW = "debug:\n    msg: >-\n      {{ %s }}"

# The rule, a task with `%s`, what makes it wrong, and what makes it right.
MISTAKES = [
    ("unlikely-argument", "file: {path: /a, state: directory, mode: 0644, owner: %s}", "app", "root"),
    ("unlikely-argument", "file: {path: /a, state: directory, owner: app, mode: %s}", "'0600'", "'0700'"),
    ("unlikely-argument", "copy: {content: a, dest: %setc/app.conf}", "", "/"),
    ("unlikely-argument", LINE % ("^Port", "'%sPort 22'"), "^", ""),
    ("unlikely-argument", "cron: {name: a, job: b, hour: 3%s}", "", ", minute: 0"),
    ("malformed-argument", "cron: {name: a, job: 'b > /a/$(date +%sF)'}", "%", "\\%"),
    ("malformed-argument", FETCH % ("%s:" + "ab" * 16), "sha256", "md5"),
    ("malformed-argument", "uri: {url: '%s127.0.0.1/a'}", "", "http://"),
    ("malformed-argument", "uri: {url: 'http:%s127.0.0.1/a'}", "/", "//"),
    ("malformed-argument", "apt: {name: nginx%s1.2}", "==", "="),
    ("malformed-argument", "pip: {name: flask%s1.2}", "=", "=="),
    ("invalid-pattern", LINE % ("'^%sModLoad'", "a"), "$", "\\$"),
    ("invalid-pattern", LINE % ("'^%s.info'", "a"), "*", "[*]"),
    ("invalid-pattern", LINE % ("'%s'", "a"), "/^Port/", "^Port"),
    ("invalid-pattern", LINE % ("%s", "a"), '"\\bPort"', "'\\bPort'"),
    ("invalid-pattern", SHOW % "inventory_hostname | regex_replace('%s', '-')", ".", "[.]"),
    ("invalid-pattern", SHOW % "inventory_hostname | regex_replace('%s(.*)', 'a\\1')", "", "^"),
    ("invalid-pattern", SHOW % "inventory_hostname | regex_replace('(.*)', 'a\\1'%s)", "", ", count=1"),
    ("invalid-call", SHOW % "inventory_hostname.%s('.local')", "rstrip", "removesuffix"),
    ("literal-argument", SHOW % "lookup('env', '%sHOME')", "$", ""),
    ("idle-loop", "cron: {name: '%s', job: '{{ item }}'}\n  loop: [one, two]", "a", "{{ item }}"),
]


def rules_for(churten: Engine, task: str) -> list[str]:
    churten.write("roles/web/tasks/main.yml", f"- {task}\n")
    return [finding["rule"] for finding in json.loads(churten.run("check", "--format", "json").stdout)]


@pytest.mark.parametrize(("rule", "task", "wrong", "right"), MISTAKES)
def test_only_the_wrong_argument_is_found(churten: Engine, rule: str, task: str, wrong: str, right: str) -> None:
    assert rules_for(churten, task % wrong) == [rule]
    assert rules_for(churten, task % right) == []
