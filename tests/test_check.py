"""`churten check` as a command. Its findings are tested by the cases in `cases/check`."""

import json
import re
from pathlib import Path

import pytest
from harness import Engine

ROOT = Path(__file__).parents[1]
PAGES = sorted(page for page in (ROOT / "docs/rules").glob("*.md") if page.stem != "README")
DECIMAL_MODE = "- hosts: all\n  tasks:\n    - file: {path: /a, mode: 644}%s\n"


def rules_broken(churten: Engine, *arguments: str, env: dict[str, str] | None = None) -> list[str]:
    run = churten.run("check", "--format", "json", *arguments, env=env)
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
        env = {"CHURTEN_PYTHON": "/no/such/python"} if page.stem == "missing-python" else None
        assert rules_broken(churten, "play.yml", env=env) == expected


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
