"""`churten check` as a command. Its findings are tested by the cases in `cases/check`."""

import json
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from harness import Engine

ROOT = Path(__file__).parents[1]
PAGES = sorted(page for page in (ROOT / "docs/rules").glob("*.md") if page.stem != "README")
WEB, SHOW = "roles/web/tasks/main.yml", "- debug: {msg: '{{ %s }}'}\n"
DECIMAL_MODE = "- hosts: all\n  tasks:\n    - file: {path: /a, mode: 644}%s\n"


def rules_broken(churten: Engine, *arguments: str) -> list[str]:
    run = churten.run("check", "--format", "json", *arguments)
    return [finding["rule"] for finding in json.loads(run.stdout)]


def test_each_rule_has_a_page(churten: Engine) -> None:
    rows = [line.split(maxsplit=1) for line in churten.run("check", "--rules").expect().stdout.splitlines()]
    assert [name for name, _ in rows] == [page.stem for page in PAGES], "run scripts/rule-pages"
    index = (ROOT / "docs/rules/README.md").read_text()
    assert all(f"| [{name}]({name}.md) | {summary} |" in index for name, summary in rows), "run scripts/rule-pages"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page_is_current_and_true(page: Path, churten: Engine) -> None:
    assert churten.run("check", "--rule", page.stem).stdout == page.read_text(), "run scripts/rule-pages"
    examples = re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
    for tasks, expected in zip(examples, [[page.stem], []], strict=True):
        churten.write("play.yml", "- hosts: all\n  tasks:\n" + re.sub(r"(?m)^(?=.)", "    ", tasks))
        arguments = ["play.yml"]
        if page.stem == "ini-comment":
            arguments = ["-i", str(churten.write("hosts", f"a\n{tasks}")), str(churten.write("play.yml", "- hosts: a"))]
        assert rules_broken(churten, *arguments) == expected


@pytest.mark.parametrize(
    ("comment", "flags", "settings", "expected"),
    [
        ("", [], "", ["decimal-mode"]),
        ("  # churten: ignore[loop-input]", [], "", ["decimal-mode"]),
        ("  # churten: ignore[loop-input, decimal-mode]", [], "", []),
        ("\n\n# churten: ignore-file[decimal-mode]", [], "", []),
        ("", ["--ignore", "decimal-mode"], "", []),
        ("", ["--exclude", "old"], "", []),
        ("", [], "check_ignore = decimal-mode", []),
        ("", [], "check_exclude = old/*.yml", []),
    ],
)
def test_silencing(churten: Engine, comment: str, flags: list[str], settings: str, expected: list[str]) -> None:
    churten.write("old/play.yml", DECIMAL_MODE % comment)
    churten.write("ansible.cfg", f"[churten]\n{settings}\n")
    assert rules_broken(churten, *flags) == expected


def test_formats_agree(churten: Engine) -> None:
    churten.write("my play.yml", DECIMAL_MODE % "")
    churten.run("check").expect(1, "error[decimal-mode]", "my play.yml:3:30", "1 error and 0 warnings in 1 task")
    churten.run("check", "--format", "github").expect(1, "::error file=my play.yml,line=3,col=30,title=decimal-mode::")
    [result] = json.loads(churten.run("check", "--format", "sarif").stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20play.yml"},
        "region": {"startLine": 3, "startColumn": 30},
    }


def test_fix_changes_only_the_values(churten: Engine) -> None:
    play = (
        "\ufeff# café\r\n- hosts: all\r\n  vars: {app_version: %s,  ports: [%s]}\r\n  tasks:\r\n"
        "    - file: {path: '/{{ item }}', mode: %s}  # keep\r\n      loop: %s\r\n"
    )
    file = churten.write("play.yml", "", mode=0o640)
    file.write_bytes((play % ("1.10", "222:22", "644", "ports")).encode())
    churten.run("check", "--fix").expect(0, "Fixed 4")
    assert file.read_bytes().decode() == play % ('"1.10"', '"222:22"', '"0644"', '"{{ ports }}"')
    assert file.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("arguments", [["absent.yml"], ["-i", "absent"], ["--ignore", "decimal"], ["--format", "xml"]])
def test_exit_status_if_it_cannot_run(churten: Engine, arguments: list[str]) -> None:
    churten.write("play.yml", DECIMAL_MODE % "")
    churten.run("check", *arguments).expect(2)


def test_nothing_runs_unless_asked(churten: Engine) -> None:
    trace = churten.directory / "ran"
    churten.write("hosts.sh", f'#!/bin/sh\ntouch {trace}\necho \'{{"_meta": {{"hostvars": {{}}}}}}\'\n', mode=0o755)
    churten.write("filter_plugins/own.py", f"open({str(trace)!r}, 'w')  # 'own'\n")
    churten.write(
        "play.yml", f"- hosts: all\n  tasks:\n  - debug:\n      msg: \"{{{{ q('pipe', 'touch {trace}') | own }}}}\"\n"
    )
    churten.run("check", "play.yml").expect(0)
    churten.run("check", "-i", "hosts.sh", "play.yml").expect(2, "--run-inventory")
    assert not trace.exists()
    churten.run("check", "-i", "hosts.sh", "--run-inventory", "play.yml").expect(0)
    assert trace.exists()


def test_a_role_is_checked_alone_with_all_its_files(churten: Engine) -> None:
    churten.write("roles/web/defaults/main.yml", 'web_port: "80"\n')
    churten.write("roles/web/README.md", "Set `from_inventory`.\n")
    churten.write("roles/web/tasks/main.yml", "- command: echo {{ from_inventory }}\n  notify: from another role\n")
    churten.write("roles/web/tasks/upgrade.yml", "- fil: {path: /a}\n")
    churten.write("roles/web/templates/site.j2", "{{ web_port + 1 }}\n")
    for path in ("roles/web", "roles/web/defaults/main.yml", "."):
        assert rules_broken(churten, path) == ["unknown-module", "operand-types"]


def test_a_comment_silences_all_that_its_line_holds(churten: Engine) -> None:
    task = "  - debug:\n      msg: >\n        text\n        {{ '1' + 1 }}\n"
    churten.write("play.yml", f"- hosts: all\n  tasks:\n  # churten: ignore[operand-types]\n{task}{task}")
    assert [finding["line"] for finding in json.loads(churten.run("check", "--format", "json").stdout)] == [11]


@pytest.mark.parametrize(
    "hosts",
    ["a app_version=1.10", 'a app_version="1.10" b=1', "a app_version='1.10'", "a\n[all:vars]\napp_version=1.10"],
)
def test_fix_makes_a_string_in_an_ini_inventory(churten: Engine, hosts: str) -> None:
    churten.write("hosts", hosts + "\n")
    churten.write("play.yml", "- hosts: all\n")
    churten.run("check", "-i", "hosts", "--fix").expect(0, "Fixed 1")
    assert (
        json.loads(churten.run("explain", "-i", "hosts", "--format", "json", "a", "app_version").stdout)["value"]
        == "1.10"
    )


def test_the_arguments_of_a_much_used_role_are_checked_at_each_use(churten: Engine) -> None:
    churten.write("roles/shared/tasks/main.yml", "- ping:\n" * 300)
    use = "  - import_role: {name: shared}\n    vars: {given: '{{ 1 + 1 }}'}\n"
    churten.write("play.yml", "- hosts: all\n  tasks:\n" + use * 6 + use.replace("1 +", '"1" +'))
    assert rules_broken(churten) == ["operand-types"]


def test_quotes_on_a_host_line_do_not_make_a_string(churten: Engine) -> None:
    churten.write("hosts", 'a v="1.10"\n')
    churten.write("play.yml", "- hosts: all\n  tasks:\n    - command: install app-{{ v }}\n")
    churten.run("check", "-i", "hosts").expect(1, "warning[float-version]", "hosts:1:5", "\"'…'\"")


def test_the_settings_that_silence_findings_are_valid(churten: Engine) -> None:
    settings = churten.write("own.cfg", "[churten]\ncheck_ignore = float-version\ncheck_exclude = old/*\n")
    churten.run("config", "validate", "-t", "base", env={"ANSIBLE_CONFIG": str(settings)}).expect(0, "seem valid")


@pytest.mark.parametrize(
    ("name", "text", "rule"),
    [("steps.yml", "- fil: {path: /a}\n  when: true\n", "unknown-module"), ("a.j2", "{% if %}", "template-syntax")],
)
def test_a_lone_file(churten: Engine, name: str, text: str, rule: str) -> None:
    churten.write(name, text)
    assert rules_broken(churten, name) == [rule]


def test_the_summary_says_what_was_left_out(churten: Engine) -> None:
    churten.write("play.yml", "- hosts: all\n  roles: [some.role]\n  tasks: [{ping: }, {no.such.module: }]\n")
    churten.run("check").expect(0, "No findings in 2 tasks", "not installed: no.such", "not installed: some.role")


def test_only_a_vault_password_that_a_flag_names_must_be_there(churten: Engine) -> None:
    churten.write("ansible.cfg", "[defaults]\nvault_password_file = .password\n")
    churten.write("play.yml", "- hosts: all\n  tasks: [{ping: }]\n")
    churten.run("check").expect(0, "No findings in 1 task", "without a vault password")
    churten.run("check", "--vault-password-file", "other").expect(2, "no vault password file")


@pytest.mark.parametrize(
    "settings",
    [
        "[defaults]\nvault_password_file = program",
        "[defaults]\nvault_password_file = {directory}/../program",
        "[defaults]\nvault_identity_list = prod@program",
        "[defaults]\nlog_path = ../trace",
        "[churten]\npython = ./program",
    ],
)
def test_the_settings_of_a_project_start_no_program_and_write_no_file(churten: Engine, settings: str) -> None:
    trace, project = churten.directory / "trace", churten.directory / "project"
    for path in ("program", "project/program"):
        churten.write(path, f"#!/bin/sh\ntouch {trace}\necho sesame\n", mode=0o755)
    churten.write("project/ansible.cfg", settings.format(directory=project))
    churten.write("project/play.yml", "- hosts: all\n  tasks: [{ping: }, {no.such.module: }]\n")
    churten.start("env", "-u", "CHURTEN_PYTHON", churten.program, "check", cwd=project).finish().expect(
        0, "No findings"
    )
    assert not trace.exists()


def test_a_password_script_that_the_user_names_is_run(churten: Engine) -> None:
    script = churten.write("password.sh", "#!/bin/sh\necho sesame\n", mode=0o755)
    vault = churten.write("group_vars/all.yml", "port: '{{ 1 + }}'\n")
    churten.run("vault", "encrypt", "--vault-password-file", script, vault).expect(0)
    churten.write("ansible.cfg", "[defaults]\nvault_password_file = password.sh\n")
    churten.run("check").expect(0, "script for the vault password is run only if", "without their vault password")
    churten.run("check", "--vault-password-file", script).expect(1, "template-syntax")
    churten.run("check", env={"ANSIBLE_VAULT_PASSWORD_FILE": str(script)}).expect(1, "template-syntax")


def test_settings_that_do_nothing(churten: Engine) -> None:
    churten.write("hosts", "[webservers]\na\n")
    churten.write("group_vars/webserver.yml", "a: 1\n")
    churten.write("play.yml", "- hosts: all\n  vars: {app_port: 80}\n  tasks:\n    " + SHOW % "app_port")
    run = churten.run("check", "-i", "hosts", "-e", "app_prot=81")
    run.expect(1, "nothing reads `app_prot`", "no group `webserver`", "2 warnings")


def test_a_baseline_leaves_only_new_findings(churten: Engine) -> None:
    churten.write("plays/play.yml", DECIMAL_MODE % "")
    churten.run("check", "--write-baseline", "known.json").expect(0, "Wrote 1 finding")
    churten.write("plays/play.yml", "# Lines move.\n" + DECIMAL_MODE % "")
    churten.run("check", "--baseline", "../known.json", cwd=churten.directory / "plays").expect(0, "holds 1 more")
    churten.write("plays/play.yml", DECIMAL_MODE % "\n    - file: {path: /b, mode: 644}")
    churten.write("ansible.cfg", "[churten]\ncheck_baseline = known.json\n")
    churten.run("check").expect(1, "plays/play.yml:4", "1 error")
    churten.run("check", "--baseline", "absent.json").expect(2, "--write-baseline")


def test_failing_on_errors_only(churten: Engine) -> None:
    churten.write(WEB, SHOW % "web_title")
    churten.run("check").expect(1)
    churten.run("check", "--fail-on", "error").expect(0, "1 warning")
    churten.write(WEB, "- fil:\n")
    churten.run("check", "--fail-on", "error").expect(1)


def test_an_older_version_as_the_target(churten: Engine) -> None:
    churten.write(WEB, "- {command: w, register: who}\n- {template: {src: a.j2, dest: /a}, when: who.stdout}\n")
    churten.write("roles/web/templates/a.j2", '#jinja2: lstrip_blocks: "True"\n{{ 1 | uper }}\n')
    assert rules_broken(churten) == ["non-boolean-condition", "template-syntax", "unknown-plugin"]
    assert rules_broken(churten, "--ansible-version", "2.18") == ["unknown-plugin"]
    churten.run("check", "--ansible-version", "3").expect(2, "2.9")


def test_each_layer_uses_only_those_before_it() -> None:
    layers, source = ["model", "rules", "infer", "walk"], ROOT / "crates/churten_check/src"
    files = {file: layer for layer in layers for file in (source / layer).rglob("*.rs") if file.stem != "mod"}
    uses = {}
    for file, layer in files.items():
        text = file.read_text()
        assert set(re.findall(r"crate::(\w+)", text)) <= set(layers[: layers.index(layer) + 1]), file
        paths = " ".join(re.findall(rf"use (?:super|crate::{layer})::([^;]*);", text))
        uses[file] = [other for other in files if files[other] == layer and re.search(rf"\b{other.stem}\b", paths)]
    TopologicalSorter(uses).prepare()  # A circle raises an error that lists its files.


def test_a_note_names_the_shared_files_that_tests_lack(churten: Engine) -> None:
    churten.write("tests/test.yml", "- {hosts: all, vars_files: [common/all.yml], tasks: [{ping: }]}\n")
    churten.run("check").expect(0, "a clone lacks them until it is set up: common/all.yml")
