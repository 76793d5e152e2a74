"""Arguments and patterns that are of the right type, and still do not do what is meant."""

import json

import pytest
from harness import Engine

FETCH = "get_url: {dest: /a, url: 'https://127.0.0.1/a', checksum: '%s'}"
LINE = "lineinfile: {path: /a, regexp: %s, line: %s}"
AFTER_LOAD = "command: w\n  register: load\n- "
SHOW = "debug:\n    msg: >-\n      {{ %s }}"

# The rule, a task with `%s`, what makes it wrong, and what makes it right.
MISTAKES = [
    ("unlikely-argument", "file: {path: /a, state: directory, mode: 0644, owner: %s}", "app", "root"),
    ("unlikely-argument", "file: {path: /a, state: directory, owner: app, mode: %s}", "'0600'", "'0700'"),
    ("unlikely-argument", "copy: {content: a, dest: %setc/app.conf}", "", "/"),
    ("unlikely-argument", LINE % ("^Port", "'%sPort 22'"), "^", ""),
    ("unlikely-argument", "cron: {name: a, job: b, hour: 3%s}", "", ", minute: 0"),
    ("unlikely-argument", "copy: {content: a, dest: /etc/sudoers.d/app%s}", ".conf", ""),
    ("unlikely-argument", "copy: {content: a, dest: /etc/cron.daily/app, mode: '%s'}", "0644", "0755"),
    ("unlikely-argument", "apt: {name: a}\n  when: ansible_facts['os_family'] == '%s'", "RedHat", "Debian"),
    ("faulty-logic", "ping:\n  when: [ansible_hostname == 'a', ansible_hostname %s 'b']", "==", "!="),
    ("faulty-logic", "ping:\n  when: %s in group_names", "inventory_hostname", "ansible_hostname"),
    ("faulty-logic", "ping:\n  when: groups.all%s in group_names", "", "[0]"),
    ("never-equal", "ping:\n  when: ansible_service_mgr == '%s'", "systemctl", "systemd"),
    ("pointless-test", "ping:\n  when: ansible_hostname.find('a') != %s", "1", "-1"),
    ("pointless-test", "ping:\n  when: ansible_check_mode%s", " is defined", ""),
    ("pointless-test", "command: w\n  register: load\n  until: load%s | length > 0", "", ".stdout"),
    ("pointless-test", AFTER_LOAD + "ping:\n  when: [load | length > 0%s]", "", ", load.stdout != ''"),
    (
        "pointless-test",
        AFTER_LOAD + "set_fact: {seen: '{{ load%s }}'}\n- ping:\n  when: \"'failed' in seen\"",
        "",
        ".stdout",
    ),
    ("unused-setting", "set_fact: {port: 1}\n- debug: {msg: '{{ port }}'}\n  vars: {%s: 2}", "port", "size"),
    ("shell-syntax", "%s: pkill httpd; httpd", "command", "shell"),
    ("shell-syntax", "command: psql -c 'select 1';%s", " w", ""),
    (
        "filter-input",
        "ping:\n  when: ansible_kernel | regex_search('(.+)', '\\\\1')%s is version('3', '<')",
        "",
        " | first",
    ),
    ("parameter-type", "stat:\n    path: >-\n      {{ ansible_kernel | regex_search('(.+)'%s) }}", ", '\\1'", ""),
    ("invalid-call", "debug: {msg: '{%% set all = [] %%}{{ all.extend([1]) }}{{ all.%s(2) }}'}", "apend", "append"),
    ("misplaced-braces", 'debug: {msg: "{%% if groups is defined %%}%s{%% endif %%}"}', "groups['all']", "groups"),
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


@pytest.mark.parametrize(
    ("name", "item", "is_wrong"),
    [
        ("a.json.j2", '"{{ host }}"', True),
        ("a.json.j2", '{"name": "{{ host }}", "port": 80},', True),
        ("a.json.j2", '{% if host != "a" %}"{{ host }}"{% endif %}', True),
        ("a.json.j2", '"{{ host }}"{{ "" if loop.last else "," }}', False),
        ("a.json.j2", '{{ comma() }}"{{ host }}"', False),
        ("a.hcl.j2", '"{{ host }}",', False),
    ],
)
def test_commas_in_a_loop_that_writes_json(churten: Engine, name: str, item: str, is_wrong: bool) -> None:
    loop = "{% for host in groups.all %}\n" + item + "\n{% endfor %}\n"
    churten.write(f"roles/web/templates/{name}", "{% set comma = joiner() %}[\n" + loop + "]\n")
    assert rules_for(churten, f"template: {{src: {name}, dest: /a}}") == ["json-commas"] * is_wrong
