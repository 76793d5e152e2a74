"""Secrets reach no output: not through an error, not under `no_log`, not as the old side of a diff."""

import json
import re
import subprocess
import textwrap

import pytest
from harness import LOCALHOST, Engine, Run

SECRET = "hunter2"
VARIABLES = f"""
    word: {SECRET}
    record: {{name: ann, password: {SECRET}, {SECRET}-key: 1}}
    records: [{{name: {SECRET}}}, {{name: {SECRET}}}]
"""
EXPRESSIONS = [
    "word + 1",
    "-word",
    "word()",
    "word.value",
    "record.absent",
    "record[word]",
    "word | extract(record)",
    "record[word] | mandatory",
    "record.pop(word)",
    "[1].index(word)",
    "records | items2dict",
    "records | subelements('name')",
    "records | subelements('absent')",
    "records | subelements('name.inner')",
    "records | rekey_on_member('name')",
    "word | abs",
    "word | from_json",
    "('[' ~ word) | from_yaml",
    "('*' ~ word) | from_yaml",
    "('!' ~ word ~ ' a') | from_yaml",
    "word | human_to_bytes",
    "word | to_datetime",
    "('2020 ' ~ word) | to_datetime('%Y')",
    "'%Y' | strftime(word)",
    "'a' | to_uuid(namespace=word)",
    "word | regex_replace(word, '', mandatory_count=2)",
    "('http://user:' ~ word) | urlsplit('port')",
    "{word ~ ' ': 1} | xmlattr",
    "word is version('1', '>')",
    "word is version('1.0.0', '>', version_type='semver')",
    "now().fromisoformat(word)",
    "query('dict', word)",
    "query('subelements', records, 'name')",
    "query('subelements', [word], 'name')",
    "lookup('pipe', 'false ' ~ word)",
]
TASKS = [
    *({"debug": {"msg": "{{ " + expression + " }}"}} for expression in EXPRESSIONS),
    {"debug": None, "when": "word"},
    {"debug": None, "loop": "{{ word }}"},
    {"debug": None, "check_mode": "{{ word }}"},
    {"debug": None, "retries": "{{ word }}"},
    {"debug": {"var": "{{ record }}"}},
    {"debug": {"verbosity": "{{ word }}"}},
    {"stat": {"path": "/", "follow": "{{ word }}"}},
    {"pause": {"seconds": "{{ word }}"}},
    {"set_fact": {"a": 1, "cacheable": "{{ word }}"}},
    {"validate_argument_spec": {"argument_spec": {"word": {"type": "int"}, "record": {"type": "bool"}}}},
]


def assert_hidden(run: Run) -> None:
    assert not [line for line in run.output.splitlines() if SECRET in line]


def play(engine: Engine, tasks: str, *flags: str, env=None, **keywords) -> Run:
    head = "".join(f"  {name}: {json.dumps(value)}\n" for name, value in keywords.items())
    body = textwrap.indent(textwrap.dedent(tasks), "    ")
    engine.write("play.yml", f"- hosts: localhost\n  gather_facts: false\n{head}  tasks:\n{body}")
    return engine.playbook("-i", engine.write("inventory", LOCALHOST), "play.yml", *flags, env=env)


def vault(engine: Engine, text: str) -> list[str]:
    engine.write("password", "opensesame")
    engine.write("vault.yml", text)
    engine.run("vault", "encrypt", "--vault-password-file", "password", "vault.yml").expect(0)
    return ["--vault-password-file", "password", "-e", "@vault.yml"]


def test_errors_give_the_type_and_not_the_value(churten):
    churten.write("group_vars/all.yml", VARIABLES)
    run = play(churten, "".join(f"- {json.dumps(task)}\n" for task in TASKS), ignore_errors=True)
    assert run.recap["localhost"]["ignored"] == len(TASKS), run.output
    assert_hidden(run)


def test_warnings_give_the_type_and_not_the_value(churten):
    churten.write("group_vars/all.yml", VARIABLES)
    tasks = """
        - debug: {msg: "{{ word | bool }}"}
          environment: "{{ word }}"
    """
    assert_hidden(play(churten, tasks).expect(0, "`bool` filter", "`environment` takes a dictionary"))


DEFINITIONS = {
    "a template beside it": (
        "group_vars/all.yml",
        f"used: 'db://app:{SECRET}@{{{{ absent }}}}'",
        "used: …{{ absent }}…",
    ),
    "a cast": ("group_vars/all.yml", f"word: {SECRET}\nused: !!int '{{{{ word }}}}'", "all.yml:2"),
    "a colon": ("group_vars/all.yml", f"used: {SECRET}: more", "all.yml:1"),
    "a quote": ("group_vars/all.yml", f"used: '{SECRET}' more", "all.yml:1"),
    "a star": ("group_vars/all.yml", f"used: *{SECRET}", "all.yml:1"),
    "a tag": ("group_vars/all.yml", f"used: !{SECRET}", "all.yml:1"),
    "braces": ("group_vars/all.yml", f"used: '{SECRET}{{{{'", "all.yml:1"),
    "a duplicate": ("group_vars/all.yml", f"used: 1\nused: {SECRET}\nx: [", "all.yml:"),
    "a reserved name": ("group_vars/all.yml", f"port: {SECRET}\nused: '{{{{ absent }}}}'", "all.yml:2"),
    "a host's line": ("hosts.ini", f"localhost word={SECRET} used='{{{{ absent }}}}'", "{{ absent }}"),
    "a space": ("hosts.ini", f"localhost word=two {SECRET}", "hosts.ini:1"),
    "an open quote": ("hosts.ini", f"localhost word='{SECRET}", "hosts.ini:1"),
    "a group's line": ("hosts.ini", f"[all:vars]\nword: {SECRET}", "hosts.ini:2"),
    "a child": ("hosts.ini", f"[all:children]\nweb word={SECRET}", "hosts.ini:2"),
}


@pytest.mark.parametrize(("name", "text", "shown"), DEFINITIONS.values(), ids=DEFINITIONS)
def test_a_quoted_line_leaves_out_values(churten, name, text, shown):
    churten.write("hosts.ini", "")
    churten.write(name, text)
    run = play(churten, "- set_fact: {copy: '{{ used }}'}", "-i", "hosts.ini")
    assert shown in run.output
    assert_hidden(run)


@pytest.mark.parametrize("extra", ["word=X used={{absent}}", "word='X", "{word: X", "[X]", '{"word": "X", "port": 1}'])
def test_extra_vars_are_not_quoted(churten, extra):
    run = play(churten, "- set_fact: {copy: '{{ used }}'}", "-e", extra.replace("X", SECRET))
    assert run.code != 0
    assert_hidden(run)


def test_the_lines_above_a_failed_task_hold_no_secret(churten):
    tasks = f"""
        - command: echo {SECRET}
          no_log: true
        - fail:
        - debug:
          vars:
            word: {SECRET}
        - fail:
    """
    assert_hidden(play(churten, tasks, ignore_errors=True).expect(0, "ignored=2"))


def test_check_shows_no_value(churten):
    churten.write("group_vars/all.yml", f"word: {SECRET}\npin: 0777123\nversion: 77123.10")
    tasks = """
        - debug: {msg: "{{ word + 1 }} {{ word | bool }} {{ pin }} {{ version }}"}
        - file: {path: /a, mode: "{{ word }}", force: "{{ word }}"}
    """
    churten.command_for(tasks, LOCALHOST)
    for style in ("text", "json"):
        run = churten.run("check", "--format", style, "-i", "inventory", "play.yml").expect(1)
        assert_hidden(run)
        assert "77123" not in run.output


HIDDEN_TASKS = """
    - debug: {msg: "{{ item }}"}
      loop: ["{{ word }}"]
      loop_control: {label: "{{ lookup('file', item) }}"}
    - debug: {msg: "{{ lookup('file', word, errors='warn') }}"}
    - debug:
      loop: "{{ query('fileglob', word ~ '/*') }}"
    - debug:
      loop: "{{ lookup('file', word) }}"
    - debug:
      when: lookup('file', word)
    - command: "echo {{ word }}"
      register: echoed
      changed_when: lookup('file', echoed.stdout)
    - command: "echo {{ word }}"
      register: echoed
      until: echoed.stdout == ''
      retries: 1
      delay: 0
    - command: "echo {{ word }}"
      async: 30
      poll: 1
    - copy: {content: "{{ word }}", dest: copied}
    - warner: {word: "{{ word }}"}
    - add_host: {name: "{{ word }}"}
    - include_tasks: "{{ item }}.yml"
      loop: ["{{ word }}"]
    - block:
        - include_tasks: "{{ word }}-absent.yml"
      rescue: [debug: {}]
"""
WARNER = """
    #!/bin/sh
    . "$1"
    echo "{\\"warnings\\": [\\"$word\\"], \\"deprecations\\": [{\\"msg\\": \\"$word\\"}]}"
"""


@pytest.mark.parametrize("no_log", [True, "{{ word is defined }}"])
def test_nothing_under_no_log_reaches_any_reporter(churten, no_log):
    churten.write("group_vars/all.yml", VARIABLES)
    churten.write(f"{SECRET}.yml", "[]")
    churten.write("library/warner", WARNER)
    env = {
        "ANSIBLE_LOG_PATH": "reports/log",
        "ANSIBLE_CALLBACKS_ENABLED": "junit,tree",
        "ANSIBLE_CALLBACK_TREE_DIR": "reports",
        "JUNIT_OUTPUT_DIR": "reports",
        "ANSIBLE_STDOUT_CALLBACK": "awx_display",
        "AWX_ISOLATED_DATA_DIR": "reports",
    }
    (churten.directory / "reports").mkdir()
    flags = ["-vvvv", "--diff", "--live", "--profile", "--events", "reports/events"]
    run = play(churten, HIDDEN_TASKS, *flags, env=env, no_log=no_log, ignore_errors=True)
    assert_hidden(run.expect(0, "PLAY RECAP", "hidden by `no_log`"))
    reports = [path for path in (churten.directory / "reports").rglob("*") if path.is_file()]
    assert len(reports) > 4
    assert not [path for path in reports if SECRET in path.read_text()]


ROTATIONS = {
    "beside another change": (f"password={SECRET}\nworkers=2\n", "password={{ fresh }}\nworkers=4\n", "-workers=2"),
    "moved": (f"token: '{SECRET}'\na\nb\nc\n", "a\nb\nc\ntoken: {{ fresh }}\n", "-token: $REDACTED$ (replaced)"),
    "renamed": (f"pass {SECRET}\n", "secret {{ fresh }}\n", "+secret $REDACTED$"),
    "alone": (SECRET, "{{ fresh }}", "+$REDACTED$"),
    "a key": (f"BEGIN\n{SECRET}\n\n{SECRET}\nEND\nrest\n", "{{ key }}\nrest\n", " rest"),
}


@pytest.mark.parametrize(("old", "new", "shown"), ROTATIONS.values(), ids=ROTATIONS)
def test_a_diff_hides_what_a_secret_replaces(churten, old, new, shown):
    flags = vault(churten, r'{fresh: fresh-Secret, key: "BEGIN\nfirst\n\nsecond\nEND"}')
    churten.write("app.conf", old)
    churten.write("app.conf.j2", new)
    tasks = """
        - template: {src: app.conf.j2, dest: app.conf}
          register: written
        - debug: {var: written}
    """
    run = play(churten, tasks, *flags, "--check", "--diff", "-vvv", "--events", "events").expect(0, shown)
    assert_hidden(run)
    assert SECRET not in (churten.directory / "events").read_text()


def test_our_own_numbers_are_never_masked(churten):
    flags = vault(churten, "numbers: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]")
    churten.write("edited", "a\n")
    tasks = """
        - copy: {content: "b\\n", dest: edited}
        - {command: "false", retries: 2, delay: 0}
        - debug: {msg: "{{ numbers[1] }}"}
        - debug: {msg: "{{ numbers + none }}"}
    """
    env = {"ANSIBLE_CALLBACKS_ENABLED": "junit", "JUNIT_OUTPUT_DIR": "."}
    run = play(churten, tasks, *flags, "--diff", "--profile", "-vv", env=env, ignore_errors=True)
    run.expect(0, "@@ -1 +1 @@", "(1 retries left)", '"attempts": 2', '"rc": 1', '"msg": "$REDACTED$"', "ignored=2 ")
    assert re.search(r"The run took \d+\.\d+s", run.stdout)
    assert "play.yml:$REDACTED$" not in run.output + next(churten.directory.glob("*.xml")).read_text()
    churten.playbook("-i", "inventory", "play.yml", "--list-hosts", *flags).expect(0, "play #1", "hosts (1):")


def test_the_fact_cache_is_private(churten):
    old = churten.write("old/s1_localhost", json.dumps({"__payload__": json.dumps({"kept": 1})}), 0o644)
    for cache in ("old", "new/cache"):
        env = {"ANSIBLE_CACHE_PLUGIN": "jsonfile", "ANSIBLE_CACHE_PLUGIN_CONNECTION": cache}
        play(churten, "- set_fact: {added: 2, cacheable: true}", env=env).expect(0)
        assert (churten.directory / cache / "s1_localhost").stat().st_mode & 0o777 == 0o600
    assert (churten.directory / "new/cache").stat().st_mode & 0o777 == 0o700
    assert "kept" in old.read_text()


def test_the_files_of_a_cache_plugin_are_private(churten):
    plugin = """
        from ansible.plugins.cache.jsonfile import DOCUMENTATION, CacheModule
    """
    churten.write("cache_plugins/own.py", plugin)
    env = {
        "ANSIBLE_CACHE_PLUGIN": "own",
        "ANSIBLE_CACHE_PLUGIN_CONNECTION": "cache",
        "ANSIBLE_CACHE_PLUGINS": "cache_plugins",
    }
    play(churten, "- set_fact: {added: 2, cacheable: true}", env=env).expect(0)
    assert [path.stat().st_mode & 0o777 for path in (churten.directory / "cache").iterdir()] == [0o600]


COMMANDS = [
    "playbook -i inventory play.yml",
    "playbook -i inventory play.yml --list-tasks",
    "inventory -i inventory --list",
    "adhoc -i inventory all -m ping",
    "check play.yml --format sarif",
    "config dump",
    "doc copy",
    "vault encrypt_string --vault-password-file inventory text",
    "playbook --help",
    "--version",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_fails_any_command(churten, command):
    churten.command_for("- debug:", LOCALHOST)
    with open("/dev/full", "w") as full:
        argv = [churten.program, *command.split()]
        done = subprocess.run(
            argv, cwd=churten.directory, env=churten.environment, stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert done.returncode == 1
    assert done.stderr.count(b"No space left") == 1


def test_a_report_that_cannot_be_written_is_named(churten):
    env = {
        "ANSIBLE_LOG_PATH": "/dev/full",
        "ANSIBLE_CALLBACKS_ENABLED": "junit,tree",
        "ANSIBLE_CALLBACK_TREE_DIR": "/dev/full/tree",
        "JUNIT_OUTPUT_DIR": "/dev/full/junit",
    }
    play(churten, "- debug:", env=env).expect(0, "log file", "/dev/full/tree", "/dev/full/junit")


def test_a_run_that_ends_in_an_error_keeps_its_junit_file(churten):
    env = {"ANSIBLE_CALLBACKS_ENABLED": "junit", "JUNIT_OUTPUT_DIR": "."}
    play(churten, "- {name: first, debug: {}}\n- {command: 'true', notify: absent}", env=env).expect(1)
    assert "first" in next(churten.directory.glob("*.xml")).read_text()
