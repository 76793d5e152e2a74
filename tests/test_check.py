"""`churten check` as a command. Its findings are tested by the cases in `cases/check`."""

import json
import re
from graphlib import TopologicalSorter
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
        arguments = ["play.yml"]
        if page.stem == "ini-comment":
            arguments = ["-i", str(churten.write("hosts", f"a\n{tasks}")), str(churten.write("play.yml", "- hosts: a"))]
        env = {"CHURTEN_PYTHON": "/no/such/python"} if page.stem == "missing-python" else None
        assert rules_broken(churten, *arguments, env=env) == expected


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


WEB, PLAY = "roles/web/tasks/main.yml", "- hosts: all\n  roles: [%s]\n"
PROXY = {"roles/proxy/defaults/main.yml": "proxy_port: 80\n", "roles/proxy/tasks/main.yml": "- ping:\n"}
SHOW = "- debug: {msg: '{{ %s }}'}\n"
CLONE = {"galaxy.yml": "{namespace: acme, name: site, version: 1.0.0}"}
READ_PORT = "{web_port: 1, web_url: 'http://web:{{ web_port }}'}"
HANDLER = {"roles/web/handlers/main.yml": "- {name: Reload, ping: }\n", WEB: "- {ping: , notify: Restart all}\n"}
COPIED = {**PROXY, "roles/web/defaults/main.yml": "web_port: 81\n", WEB: SHOW % "proxy_port"}
# Whole projects without an inventory, and their findings.
PROJECTS = {
    "role that the play lacks": (
        {**PROXY, WEB: SHOW % "proxy_port", "site.yml": PLAY % "web"},
        ["warning undefined-variable"],
    ),
    "role that the play has": ({**PROXY, WEB: SHOW % "proxy_port", "site.yml": PLAY % "proxy, web"}, []),
    "variable of a copied role": (COPIED, ["warning undefined-variable"]),
    "variable of a dependency": ({**COPIED, "roles/web/meta/main.yml": "dependencies: [proxy]\n"}, []),
    "result read too early": (
        {WEB: SHOW % "load" + "- {command: w, register: load}\n"},
        ["warning undefined-variable"],
    ),
    "item in a role": ({WEB: SHOW % "item"}, ["warning undefined-variable"]),
    "item in a looped role": (
        {WEB: SHOW % "item", "site.yml": "- hosts: all\n  tasks: [{include_role: {name: web}, loop: [1]}]\n"},
        [],
    ),
    "optional, and then needed": (
        {WEB: SHOW % "web_title | default(0)" + SHOW % "web_title"},
        ["warning undefined-variable"],
    ),
    "asserted, and then needed": ({WEB: "- assert: {that: web_title is defined}\n" + SHOW % "web_title"}, []),
    "only read in a comment": ({WEB: "# {{ web_title }}\n" + SHOW % "web_title"}, ["warning undefined-variable"]),
    "offered in a comment": ({WEB: "# web_title: Shop\n" + SHOW % "web_title"}, []),
    "fallback with a near name": (
        {
            "roles/web/defaults/main.yml": "webd_port: 1\n",
            "roles/web/templates/a.j2": "#" * 600 + "\n{{ web_port | default(webd_port) }}",
        },
        [],
    ),
    "handler that no role has": (HANDLER, ["warning missing-handler"]),
    "handler of another role": ({**HANDLER, "roles/base/handlers/main.yml": "- {name: Restart all, ping: }\n"}, []),
    "two faults in a template": (
        {WEB: "- template: {src: a.j2, dest: /a}\n", "roles/web/templates/a.j2": "{{ 1 + }}\n{{ 1 | uper }}\n"},
        ["error template-syntax", "error unknown-plugin"],
    ),
    "broken template that nothing names": (
        {WEB: "- ping:\n", "roles/web/templates/a.j2": "{% if a %}"},
        ["warning template-syntax"],
    ),
    "two faults in YAML": (
        {WEB: "- debug: {msg: 'a'b'}\n- fil: {path: /a}\n"},
        ["error invalid-playbook", "error unknown-module"],
    ),
    "repeated line": ({"roles/web/defaults/main.yml": "web_port: 1\nweb_port: 1\n"}, []),
    "role from outside": ({"site.yml": PLAY % "from-elsewhere"}, ["warning missing-file"]),
    "role from Zuul": ({"site.yml": PLAY % "from-elsewhere", "zuul.d/jobs.yaml": "[]"}, []),
    "role under its test's name": ({WEB: "- ping:\n", "roles/web/tests/test.yml": PLAY % "role_under_test"}, []),
    "dashed role in a collection": (
        {"galaxy.yml": "{namespace: a, name: b}", "roles/a-b/tasks/main.yml": "- ping:"},
        [],
    ),
    "file that a script writes": ({WEB: "- copy: {src: built.tar, dest: /a}\n", "build.sh": "tar cf built.tar ."}, []),
    "items that a task refuses": (
        {
            "site.yml": "- hosts: all\n  vars: {disks: [sda]}\n  roles: [web]\n",
            WEB: "- {fail: , loop: '{{ disks }}', when: item is not mapping}\n"
            "- {command: 'wipe {{ item.device }}', loop: '{{ disks }}'}\n",
        },
        [],
    ),
    "file that a command writes": ({WEB: "- command: mkcert -out a.pem\n- copy: {src: a.pem, dest: /a}\n"}, []),
    "file that git ignores": ({WEB: "- copy: {src: keys/a.pem, dest: /a}\n", ".gitignore": "/keys/\n"}, []),
    "playbook of a submodule": (
        {"site.yml": "- import_playbook: base/all.yml\n", ".gitmodules": "\tpath = base\n"},
        [],
    ),
    "includes by the name of a system": (
        {
            WEB: "- include_tasks: '{{ ansible_os_family }}/main.yml'\n",
            "roles/web/tasks/Debian/main.yml": "- import_tasks: apt.yml\n",
            "roles/web/tasks/Debian/apt.yml": "- fil:\n",
        },
        ["error unknown-module"],
    ),
    "expression without braces": (
        {WEB: "- {command: w, register: who}\n- set_fact: {users: who.stdout}\n"},
        ["warning misplaced-braces"],
    ),
    "variable built on itself": (
        {"roles/web/vars/main.yml": "web_name: 'www-{{ web_name }}'\n"},
        ["warning undefined-variable"],
    ),
    "many inputs of one role": (
        {WEB: "".join(SHOW % f"web_{name}" for name in ("title", "owner", "secret", "domain"))},
        ["warning undefined-variable"],
    ),
    "default through hostvars": (
        {"roles/web/defaults/main.yml": "web_disks: []\n", WEB: SHOW % "hostvars[inventory_hostname].web_disks"},
        ["warning undefined-variable"],
    ),
    "empty default of another host": (
        {"roles/web/defaults/main.yml": "web_disks: []\n", WEB: SHOW % "hostvars[groups.all[0]].web_disks"},
        [],
    ),
    "optional, and given only by a test": (
        {
            WEB: SHOW % "web_title | default(0)" + SHOW % "web_title",
            "site.yml": PLAY % "web",
            "roles/web/molecule/default/converge.yml": "- hosts: all\n  vars: {web_title: Shop}\n",
        },
        ["warning undefined-variable"],
    ),
    "read only once a later result is there": (
        {
            WEB: "- {debug: {msg: '{{ load }}'}, when: who is defined}\n- {command: w, register: load}\n"
            "- {command: w, register: who}\n"
        },
        [],
    ),
    "set and read under conditions of the same meaning": (
        {
            "roles/web/defaults/main.yml": "web_peers: []\n",
            WEB: "- {set_fact: {web_links: [1]}, when: [ansible_facts.is_chroot, not web_peers]}\n"
            "- template: {src: a.j2, dest: /a}\n",
            "roles/web/templates/a.j2": "{% if not web_peers %}{{ web_links }}{% endif %}",
        },
        [],
    ),
    "braces apart in a template": (
        {"roles/web/defaults/main.yml": "web_port: 1\n", "roles/web/templates/a.j2": "port: { { web_port } }\n"},
        ["warning misplaced-braces"],
    ),
    "braces of another language in a template": (
        {"roles/web/defaults/main.yml": "web_port: 1\n", "roles/web/templates/a.j2": "f({a: { web_port }})\n"},
        [],
    ),
    "misspelt name of the own collection": (
        {**CLONE, WEB: "- ping:\n", "playbooks/site.yml": PLAY % "acme.stie.web"},
        ["error missing-file"],
    ),
    "default set under a near name": (
        {
            "roles/web/defaults/main.yml": "web_peers: []\n",
            WEB: "- set_fact: {web_peers: []}\n" + SHOW % "web_peers" + "- set_fact: {web_peer: [1]}\n",
        },
        ["warning unused-setting"],
    ),
    "file that a user may bring": ({WEB: "- copy: {src: server.crt, dest: /a}\n"}, ["warning missing-file"]),
    "file that the play lacks": (
        {WEB: "- copy: {src: server.crt, dest: /a}\n", "site.yml": PLAY % "web"},
        ["error missing-file"],
    ),
    "lookup from a task that is not known": (
        {"group_vars/web.yml": "motd: \"{{ lookup('template', 'motd.j2') }}\"\n", WEB: "- ping:\n"},
        [],
    ),
    "default that reads itself": (
        {"roles/web/defaults/main.yml": "web_name: '{{ web_name | default(1) }}'\n"},
        ["warning undefined-variable"],
    ),
    "module of a missing collection with a builtin's name": (
        {WEB: "- user: {username: ann, controller_host: a}\n", "roles/web/meta/main.yml": "collections: [no.such]\n"},
        [],
    ),
    "slip beside a missing collection": (
        {WEB: "- user: {name: ann, shel: a}\n", "roles/web/meta/main.yml": "collections: [no.such]\n"},
        ["error unknown-parameter"],
    ),
    "interface of a Windows host": ({WEB: SHOW % "ansible_interfaces[0].interface_name"}, []),
    "items that are not as the role declares": (
        {
            WEB: "- ping:\n",
            "roles/web/defaults/main.yml": "web_sites: [{name: shop}]\n",
            "roles/web/meta/argument_specs.yml": "argument_specs: {main: {options: "
            "{web_sites: {type: list, elements: str}}}}\n",
        },
        ["warning parameter-type"],
    ),
    "condition in quotes": ({WEB: "- ping:\n  when: not '\"el\" in ansible_kernel'\n"}, ["warning string-as-switch"]),
    "role of Galaxy with a near name": (
        {"roles/acme.nginx/tasks/main.yml": "- ping:\n", "site.yml": PLAY % "acme.nginy"},
        ["warning missing-file"],
    ),
    "name in quotes as a key": (
        {
            "roles/web/defaults/main.yml": "ip_v4: 1\nip_version: a\n",
            WEB: SHOW % 'ansible_env[ip_version | d("ip_v4")]',
        },
        [],
    ),
    "default on a constant": ({WEB: SHOW % "ansible_forks * 10 | default(5)"}, ["warning filter-input"]),
    "lookup without braces": ({WEB: "- set_fact:\n    home: lookup('env', 'HOME')\n"}, ["warning misplaced-braces"]),
    "local of the variable's own name": (
        {"roles/web/vars/main.yml": "web_all: '{% set web_all = [] %}{{ web_all | sort }}'\n"},
        [],
    ),
    "item of a loop within a loop": (
        {
            WEB: "- {include_tasks: a.yml, loop: [1]}\n",
            "roles/web/tasks/a.yml": "- {debug: {var: query}, vars: {query: '{{ item.query }}'}, loop: [{query: a}]}\n",
        },
        [],
    ),
    "import beside a template further up": (
        {
            WEB: "- ping:\n",
            "roles/web/templates/a/b/c.j2": "{% import 'd.j2' as d %}",
            "roles/web/templates/a/d.j2": "",
        },
        [],
    ),
    "role in a group": ({"roles/shop/web/tasks/main.yml": "- ping:\n", "plays/site.yml": PLAY % "shop/web"}, []),
    "file with a sample": ({"site.yml": "- hosts: all\n  vars_files: [all.yml]\n", "all.sample.yml": "a: 1\n"}, []),
    "one file missing twice": ({"site.yml": "- hosts: all\n  vars_files: [all.yml]\n" * 2}, ["error missing-file"]),
    "plugins that the project's set-up installs": (
        {
            WEB: SHOW % "1 | cpu_mask",
            "site.yml": "- {hosts: all, strategy: own_free}\n",
            "plugins/filter/cpu.py": "class FilterModule:\n    def filters(self):\n        return {'cpu_mask': hex}\n",
            "plugins/strategy/own_free.py": "",
        },
        [],
    ),
    "option that raw passes over": ({WEB: "- raw: uptime creates=/a\n"}, ["warning unknown-parameter"]),
    "filter of the own collection by its short name": (
        {
            **CLONE,
            WEB: SHOW % "1 | cpu_mask",
            "plugins/filter/cpu.py": "class FilterModule:\n    def filters(self):\n        return {'cpu_mask': hex}\n",
        },
        ["error unknown-plugin"],
    ),
    "one cause in two places": ({WEB: SHOW % "web_title" * 2}, ["warning undefined-variable"]),
}


@pytest.mark.parametrize(("files", "expected"), PROJECTS.values(), ids=PROJECTS)
def test_project(churten: Engine, files: dict[str, str], expected: list[str]) -> None:
    for name, text in files.items():
        churten.write(name, text)
    found = json.loads(churten.run("check", "--format", "json").stdout)
    assert [f"{finding['severity']} {finding['rule']}" for finding in found] == expected, found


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


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({WEB: SHOW % "proxy_mode", "example/hosts.staging": "[all:vars]\nproxy_mode=ipvs\n"}, []),
        ({WEB: SHOW % "limits | trim | length", "roles/web/vars/main.yml": "limits: {files: 1}"}, []),
        ({WEB: SHOW % "limits | trim", "roles/web/vars/main.yml": "limits: {files: 1}"}, ["filter-input"]),
        ({WEB: "- include_vars: ../../urls.yml\n" + SHOW % "agent_url", ".gitignore": "roles/urls.yml\n"}, []),
        ({WEB: SHOW % "region | default(1)", "roles/web/vars/main.yml": "{_region: 1, url: '{{ _region }}'}"}, []),
        ({**CLONE, WEB: "- web_teat:\n- web_test:\n", "roles/web/library/web_test.py": ""}, ["unknown-module"]),
        ({**CLONE, "play.yml": "- {hosts: a, module_defaults: {vhost: {}}}", "plugins/modules/vhost.py": ""}, []),
        ({WEB: SHOW % "agent_url", ".gitignore": "roles/urls.yml\n"}, ["undefined-variable"]),
        ({WEB: "- assert:\n    that: web_Port is not defined", "roles/web/vars/main.yml": READ_PORT}, []),
        ({WEB: "- fail:\n  when: web_Port is defined", "roles/web/vars/main.yml": READ_PORT}, []),
        (
            {WEB: "- assert:\n    that: web_Port is defined", "roles/web/vars/main.yml": READ_PORT},
            ["undefined-variable"],
        ),
        (
            {WEB: "- {ping: , when: is_new}\n" * 3, "roles/web/vars/main.yml": "is_new: 'false'"},
            ["non-boolean-condition"],
        ),
    ],
)
def test_idioms_of_real_projects(churten: Engine, files: dict[str, str], expected: list[str]) -> None:
    for name, text in files.items():
        churten.write(name, text)
    assert rules_broken(churten) == expected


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
