"""Past each limit of docs/limits.md, the refusal names the setting and takes under 512 MiB.

The limits on what a host sends are in test_hostile_host.py.
"""

import os
from collections.abc import Callable, Mapping

import pytest
from harness import Engine

# A number stands for a file of that many zero bytes.
Files = Mapping[str, str | int]

PLAY = "- {hosts: all, gather_facts: false, tasks: [%s]}"
HUGE = 1 << 30
# These take a second or two to reach by default, and little memory.
LOWERED = {
    "CHURTEN_MAX_REGEX_STACK": "100000",
    "CHURTEN_MAX_STEPS": "100000",
    "CHURTEN_MAX_BACKTRACKS": "100000",
    "CHURTEN_MAX_PLAY_SIZE": "2000",
}


def task(text: str, others: Files | None = None) -> Files:
    return {"play.yml": PLAY % text, **(others or {})}


def template(text: str | int) -> Files:
    return task("template: {src: t.j2, dest: out}", {"t.j2": text})


def variables(text: str | int) -> Files:
    return task("include_vars: v.yml", {"v.yml": text})


def inventory(text: str | int) -> Files:
    return task("debug: ", {"hosts": text})


def doubled(start: str, step: str, end: str = "") -> Files:
    loop = f"{{% for _ in range(64) %}}{{% set ns.x = {step} %}}{{% endfor %}}"
    return template(f"{{% set ns = namespace(x={start}) %}}{loop}{end}")


def grown_fact(step: str) -> Files:
    return task("{set_fact: {x: '{{ " + step + " }}'}, loop: '{{ range(300) | list }}'}")


def lines(count: int, line: Callable[[int], str]) -> str:
    return "".join(line(number) + "\n" for number in range(count))


def references(first: str) -> Files:
    values = f"[s]\na0 = {first}\n" + lines(9, lambda n: f"a{n + 1} = " + f"%(a{n})s" * 20)
    return {**template("{{ lookup('ini', 'a9', section='s', file='x.ini') }}"), "x.ini": values}


IMPORTED_TWICE = {f"a{n}.yml": f"- import_tasks: a{n + 1}.yml\n" * 2 for n in range(40)} | {"a40.yml": "- ping:"}

CASES = {
    "nested lists": ("NESTING", variables("a: " + "[" * 100_000)),
    "nested groups": ("NESTING", inventory(lines(5000, lambda n: f"[g{n}:children]\ng{n + 1}") + "[g5000]\n")),
    "a host range": ("HOSTS", inventory("h[0:999][0:999][0:999]")),
    "aliases": (
        "ALIASED_VALUES",
        variables("a0: &a0 x\n" + lines(40, lambda n: f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]")),
    ),
    "parentheses": ("TEMPLATE_DEPTH", template("{{ " + "(" * 50_000)),
    "a macro that calls itself": ("RECURSION", template("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}")),
    "a lookup of itself": ("RECURSION", template("{{ lookup('template', 't.j2') }}")),
    "a range": ("ITEMS", template("{{ range(10 ** 9) | list }}")),
    "a sequence": ("ITEMS", template("{{ query('sequence', 'end=1000000000') }}")),
    "shared lists": ("ITEMS", doubled("[1]", "[ns.x, ns.x]", "{{ ns.x | to_json }}")),
    "shared lists as text": ("ITEMS", doubled("[1]", "[ns.x, ns.x]", "{{ ns.x | string }}")),
    "shared tuples as a key": ("ITEMS", doubled("1", "(ns.x, ns.x)", "{{ {ns.x: 1} | length }}")),
    "a fact that doubles": ("MEMBERS", grown_fact("[x | default(1), x | default(1)]")),
    "a fact that nests": ("NESTING", grown_fact("[x | default(1)]")),
    "variables that double": (
        "MEMBERS",
        task(
            "debug: {msg: '{{ a60 == a60 }}'}",
            {"group_vars/all.yml": "a0: x\n" + lines(60, lambda n: f"a{n + 1}: '{{{{ [a{n}, a{n}] }}}}'")},
        ),
    ),
    "text": ("RENDER_SIZE", doubled("'ab'", "ns.x ~ ns.x")),
    "JSON": ("RENDER_SIZE", template("{{ (['a' * 10 ** 6] * 10 ** 4) | to_json }}")),
    "a lookup's command": ("RENDER_SIZE", template("{{ lookup('pipe', 'yes') }}")),
    "macro calls": (
        "STEPS",
        template("{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(60) }}"),
    ),
    "INI references": ("INI_VALUE", references("x" * 100)),
    "INI references to nothing": ("INI_VALUE", references("")),
    "a power": ("INTEGER_BITS", template("{{ 9 ** (9 ** 9) }}")),
    "backtracking": ("BACKTRACKS", template("{{ ('a' * 50 ~ '!') is match('(?:(?=a)a+)+$') }}")),
    "backtracking in a long text": (
        "BACKTRACKS",
        template("{{ ('b' * 10 ** 5 ~ 'a' * 50 ~ '!') is search('(?:(?=a)a+)+$') }}"),
    ),
    "places to go back to": ("REGEX_STACK", template("{{ ('a' * 2 * 10 ** 6) is match('(?:(?=a)a)*b') }}")),
    "nested groups of a pattern": ("REGEX_DEPTH", template("{{ 'a' is match('(' * 100 ~ 'a' ~ ')' * 100) }}")),
    "a pattern that multiplies": ("REGEX_SIZE", template("{{ 'a' is match('((a{1000}){1000}){1000}') }}")),
    "a host pattern": ("REGEX_SIZE", {"play.yml": "- hosts: 'all,!~((a{1000}){1000}){1000}'"}),
    "a long pattern": ("REGEX_SIZE", template("{{ 'a' is match('a' * 10 ** 8) }}")),
    "a password file": ("FILE_SIZE", {**template("{{ lookup('password', 'secret') }}"), "secret": HUGE}),
    "a playbook": ("FILE_SIZE", {"play.yml": HUGE}),
    "a configuration file": ("FILE_SIZE", task("debug: ", {"ansible.cfg": HUGE})),
    "an import of itself": ("IMPORT_DEPTH", task("import_tasks: a.yml", {"a.yml": "- import_tasks: a.yml"})),
    "imports that double": ("PLAY_SIZE", task("import_tasks: a0.yml", IMPORTED_TWICE)),
    "an include of itself": ("INCLUDE_DEPTH", task("include_tasks: a.yml", {"a.yml": "- include_tasks: a.yml"})),
}


@pytest.mark.parametrize("what", CASES)
def test_too_much_is_refused(churten: Engine, what: str) -> None:
    setting, files = CASES[what]
    for name, content in {"hosts": "localhost ansible_connection=local", **files}.items():
        if isinstance(content, int):
            os.truncate(churten.write(name, ""), content)
        else:
            churten.write(name, content)
    run = churten.playbook("-i", "hosts", "play.yml", env={"ANSIBLE_INVENTORY_UNPARSED_FAILED": "true", **LOWERED})
    assert run.code > 0 and f"CHURTEN_MAX_{setting}" in run.output, run.output[-3000:]
    assert run.peak_mib < 512


def test_a_limit_can_be_changed(churten: Engine) -> None:
    tasks = "- debug: {msg: '{{ range(11) | list }}'}"
    churten.tasks(tasks, env={"CHURTEN_MAX_ITEMS": "10"}).expect(2, "more than 10 items")
    churten.tasks(tasks, env={"CHURTEN_MAX_ITEMS": "1e3"}).expect(0, "not a whole number")


def test_an_inventory_script_that_never_stops_is_refused(churten: Engine) -> None:
    script = churten.write("hosts.sh", "#!/bin/sh\nexec yes\n", 0o755)
    run = churten.run("inventory", "-i", script, "--list", env={"ANSIBLE_INVENTORY_UNPARSED_FAILED": "true"})
    assert run.code > 0 and "CHURTEN_MAX_FILE_SIZE" in run.output and run.peak_mib < 512, run.output[-3000:]


def test_a_command_that_never_stops_writing_is_ended(churten: Engine) -> None:
    churten.tasks("- command: 'yes'", env={"CHURTEN_MAX_MESSAGE": "1000000"}).expect(2, "CHURTEN_MAX_MESSAGE")


def test_a_graph_that_doubles_at_each_level_is_refused_before_it_is_drawn(churten: Engine) -> None:
    levels = [f"[{side}{level}:children]\na{level + 1}\nb{level + 1}\n" for level in range(40) for side in "ab"]
    hosts = churten.write("hosts", "".join(levels) + "[a40]\nweb\n[b40]\n")
    assert churten.run("inventory", "-i", hosts, "--graph").expect(1, "CHURTEN_MAX_GRAPH_LINES").peak_mib < 100
