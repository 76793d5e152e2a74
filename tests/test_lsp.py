"""`churten lsp`, as an editor sees it. In a text, `‸` marks the cursor."""

import json
import os
import signal
from collections.abc import Iterator

import pytest
from editor import Editor, Json
from harness import Engine

SECRET = "s3cr3t-of-the-vault"
PROJECT = {
    "site.yml": "- hosts: all\n  roles: [web]\n",
    "group_vars/all.yml": "site_name: shop\napi_token: plain-t0ken\n",
    "roles/web/defaults/main.yml": "web_port: 80\nweb_limits: {cpu: 2, memory: 512}\n",
    "roles/web/handlers/main.yml": "- name: Reload web\n  command: reload\n",
    "roles/web/tasks/main.yml": "- template: {src: web.conf.j2, dest: /etc/web.conf}\n  notify: Reload web\n",
    "roles/web/tasks/extra.yml": "- ping:\n",
    "roles/web/templates/web.conf.j2": "listen {{ web_port }}\n",
    "library/lease.py": "from ansible.module_utils.basic import AnsibleModule\n"
    "module = AnsibleModule(argument_spec=dict(days=dict(type='int', required=True)))\n",
}
TASKS, DEFAULTS = "roles/web/tasks/main.yml", "roles/web/defaults/main.yml"
HANDLERS, TEMPLATE = "roles/web/handlers/main.yml", "roles/web/templates/web.conf.j2"
UPTIME = "- command: uptime\n  register: load\n"


@pytest.fixture
def project(churten: Engine) -> Engine:
    for name, text in PROJECT.items():
        churten.write(name, text)
    return churten


def start(project: Engine) -> Editor:
    return Editor(project.program, project.directory, project.environment)


@pytest.fixture
def editor(project: Engine) -> Iterator[Editor]:
    started = start(project)
    yield started
    assert started.quit() == 0


def ask(editor: Editor, what: str, name: str, marked: str) -> Json:
    before = marked.partition("‸")[0].split("\n")
    editor.put(name, marked.replace("‸", ""))
    return editor.ask_at(what, name, len(before) - 1, len(before[-1].encode("utf-16-le")) // 2)


def places(editor: Editor, locations: Json) -> list[str]:
    root = editor.root.as_uri() + "/"
    return [f"{place['uri'].removeprefix(root)}:{place['range']['start']['line'] + 1}" for place in locations]


def rules(findings: Json) -> list[tuple[str, int]]:
    return [(finding["code"], finding["range"]["start"]["line"] + 1) for finding in findings]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (TASKS, "- debug: {msg: '{{ web_port + 1 }} {{ site_name }}'}\n", []),
        (TASKS, "- debug: {msg: '{{ web_prot }}'}\n", [("undefined-variable", 1)]),
        (TASKS, '- debug:\n    msg: "{{ web\n- fil: {path: /a}\n', [("invalid-playbook", 4), ("unknown-module", 3)]),
        (TASKS, "- ping:\n  when: true\n  when: false\n", [("duplicate-key", 3)]),
        (TASKS, "\ufeff- ping:\r\n- ping:\r\n  notify: Reload wbe\r\n", [("missing-handler", 3)]),
        ("roles/web/tasks/never-saved.yml", "- file: {path: /a, state: dir}\n", [("invalid-choice", 1)]),
        (TEMPLATE, "{{ web_port + }}\n{{ web_limits.memroy }}\n", [("template-syntax", 1), ("missing-attribute", 2)]),
        ("roles/web/templates/never-saved.j2", "{{ web_port | uper }}", [("unknown-plugin", 1)]),
        (DEFAULTS, "web_port: 80\nweb_version: 1.10\n", [("float-version", 2)]),
        ("group_vars/all.yml", "site_name: '{{ web_port | uper }}'\n", [("unknown-plugin", 1)]),
        ("site.yml", "- hosts: all\n  roles: [wbe]\n", [("missing-file", 2)]),
        ("compose.yml", "services: {web: {image: nginx}}\n", []),
    ],
)
def test_findings_in_unsaved_text(editor: Editor, name: str, text: str, expected: list[tuple[str, int]]) -> None:
    assert sorted(rules(editor.edit(name, text))) == sorted(expected)
    assert editor.edit(name, PROJECT.get(name, "")) == []


def test_an_edit_counts_for_the_other_documents(editor: Editor) -> None:
    assert rules(editor.edit(TASKS, "- debug: {msg: '{{ web_root }}'}\n")) == [("undefined-variable", 1)]
    editor.edit(DEFAULTS, PROJECT[DEFAULTS])
    editor.edit(DEFAULTS, PROJECT[DEFAULTS] + "web_root: /srv\n")
    assert editor.findings(TASKS) == []


def test_a_change_on_disk_counts(project: Engine, editor: Editor) -> None:
    assert rules(editor.edit(TASKS, "- template: {src: new.j2, dest: /a}\n")) == [("missing-file", 1)]
    project.write("roles/web/templates/new.j2", "")
    editor.tell("workspace/didChangeWatchedFiles", {"changes": []})
    assert editor.findings(TASKS) == []


@pytest.mark.parametrize(
    ("line", "fixed"),
    [
        ("- file: {path: /🙂, mode: 644}", '- file: {path: /🙂, mode: "0644"}'),
        ("- debug: {msg: '{{ web_prot }}'}", "- debug: {msg: '{{ web_port }}'}"),
        ("- debug: {msg: '{{ web_limits.memroy }}'}", "- debug: {msg: '{{ web_limits.memory }}'}"),
        ("- debug: {msg: '{{ site_name | uper }}'}", "- debug: {msg: '{{ site_name | upper }}'}"),
        ("- file: {path: /a, onwer: root}", "- file: {path: /a, owner: root}"),
        ("- {ping: , notify: Reload wbe}", "- {ping: , notify: Reload web}"),
    ],
)
def test_a_fix(editor: Editor, line: str, fixed: str) -> None:
    [finding] = editor.edit(TASKS, line)
    document = {"textDocument": {"uri": editor.uri(TASKS)}, "range": finding["range"]}
    [action] = editor.ask("textDocument/codeAction", document)
    [edit] = action["edit"]["changes"][editor.uri(TASKS)]
    units, (start, end) = line.encode("utf-16-le"), (2 * edit["range"][side]["character"] for side in ("start", "end"))
    assert units[:start].decode("utf-16-le") + edit["newText"] + units[end:].decode("utf-16-le") == fixed


@pytest.mark.parametrize(
    ("name", "marked", "phrases"),
    [
        (TASKS, "- debug: {msg: '🙂 {{ web_p‸ort }}'}", ["an integer", f"{DEFAULTS}:1"]),
        (TASKS, UPTIME + "- ping:\n  when: lo‸ad.rc == 0", ["the result of `command`", "`stdout`"]),
        (TASKS, UPTIME + "- ping:\n  when: load.r‸c == 0", ["an integer"]),
        (TASKS, "- ping:\n  when: ansible_os_fa‸mily == 'Debian'", ["a string", "gathered"]),
        (TEMPLATE, "{{ site_n‸ame }}", ["a string", "group_vars/all.yml:1"]),
        (TASKS, "- linein‸file:", ["ansible.builtin.lineinfile", "insertafter"]),
        (TASKS, "- file:\n    sta‸te: link", ["`directory`"]),
        (TASKS, "- lea‸se:", ["`days`: int, required"]),
        (TASKS, "- debug: {msg: '{{ a | dict2‸items", ["ansible.builtin.dict2items"]),
        (TASKS, "- debug:\n    msg: \"{{ lookup('fileg‸lob', '*') }}\"", ["ansible.builtin.fileglob"]),
    ],
)
def test_hover(editor: Editor, name: str, marked: str, phrases: list[str]) -> None:
    shown = ask(editor, "hover", name, marked)["contents"]["value"]
    assert [phrase for phrase in phrases if phrase not in shown] == [], shown


@pytest.mark.parametrize(
    ("name", "marked", "expected"),
    [
        (TEMPLATE, "{{ web_li‸mits.cpu }}", f"{DEFAULTS}:2"),
        (TASKS, UPTIME + "- ping:\n  when: lo‸ad.", f"{TASKS}:2"),
        (TASKS, "- ping:\n  notify:\n    - Reload w‸eb", f"{HANDLERS}:1"),
        (TASKS, "- include_tasks: ext‸ra.yml", "roles/web/tasks/extra.yml:1"),
        (TASKS, "- ansible.builtin.template:\n    src: web.c‸onf.j2", f"{TEMPLATE}:1"),
        ("site.yml", "- hosts: all\n  roles:\n    - role: w‸eb", f"{TASKS}:1"),
        ("site.yml", "- hosts: all\n  tasks:\n    - import_role: {name: w‸eb}", f"{TASKS}:1"),
        ("all.yml", "- import_playbook: si‸te.yml", "site.yml:1"),
    ],
)
def test_definition(editor: Editor, name: str, marked: str, expected: str) -> None:
    assert places(editor, ask(editor, "definition", name, marked)) == [expected]


@pytest.mark.parametrize(
    ("name", "marked", "expected"),
    [
        (DEFAULTS, "web_p‸ort: 80", [f"{DEFAULTS}:1", f"{TEMPLATE}:1"]),
        (HANDLERS, "- name: Relo‸ad web\n  ping:", [f"{HANDLERS}:1", f"{TASKS}:2"]),
    ],
)
def test_references(editor: Editor, name: str, marked: str, expected: list[str]) -> None:
    assert places(editor, ask(editor, "references", name, marked)) == expected


@pytest.mark.parametrize(
    ("name", "marked", "offered"),
    [
        (TASKS, '- debug:\n    msg: "{{ web‸', {"web_port", "web_limits"}),
        (TASKS, UPTIME + '- debug:\n    msg: "{{ load.‸', {"stdout_lines", "rc"}),
        (TASKS, "- stat: {path: /a}\n  register: a\n- ping:\n  when: a.stat.‸\n", {"exists"}),
        (TEMPLATE, "{% if web_limits.‸", {"cpu", "memory"}),
        (TASKS, "- name: Edit\n  line‸", {"lineinfile", "lease", "when"}),
        (TASKS, "- ansible.builtin.co‸", {"ansible.builtin.copy"}),
        (TASKS, "- file:\n    path: /a\n    ‸", {"owner", "state"}),
        (TASKS, "- lease:\n    ‸", {"days"}),
        (TASKS, "- file:\n    state: ‸", {"absent", "directory"}),
        (TEMPLATE, "{{ web_port | ‸", {"default", "to_json"}),
        (TASKS, "- ping:\n  when: web_port is ‸", {"defined"}),
    ],
)
def test_completion(editor: Editor, name: str, marked: str, offered: set[str]) -> None:
    assert offered <= {item["label"] for item in ask(editor, "completion", name, marked)["items"]}


def test_each_key_of_a_task_gets_answers(editor: Editor) -> None:
    typed = "- name: é🙂\n  copy: {src: \"{{ a.b[0] | d('x') }}\"}\n  when: >\n    not a\n"
    for length in range(len(typed) + 1):
        for what in ("completion", "definition", "hover", "references"):
            ask(editor, what, TASKS, typed[:length] + "‸")
    assert rules(editor.edit(TASKS, "- fil:\n")) == [("unknown-module", 1)]


def test_nothing_runs_and_no_value_is_shown(project: Engine) -> None:
    trace = project.directory / "ran"
    password = project.write("password.sh", f"#!/bin/sh\ntouch {trace}\necho sesame\n", mode=0o755)
    vault = project.write("group_vars/web.yml", f"db_password: {SECRET}\n")
    project.run("vault", "encrypt", "--vault-password-file", password, vault).expect(0)
    trace.unlink()
    project.write("hosts.sh", f"#!/bin/sh\ntouch {trace}\necho {{}}\n", mode=0o755)
    project.write("filter_plugins/own.py", f"open({str(trace)!r}, 'w')  # 'own'\n")
    settings = f"vault_password_file = password.sh\ninventory = hosts.sh\nlog_path = {trace}"
    project.write("ansible.cfg", f"[defaults]\n{settings}\n[churten]\npython = ./hosts.sh\n")
    editor = start(project)
    for name in ("db_password", "api_token"):
        marked = f"- debug:\n    msg: \"{{{{ {name}‸ + 1 }}}} {{{{ q('pipe', 'touch {trace}') | own }}}}\"\n"
        for what in ("hover", "completion", "definition"):
            ask(editor, what, TASKS, marked)
    assert rules(editor.edit(TASKS, marked.replace("‸", ""))) == [("operand-types", 2)]
    assert editor.quit() == 0
    assert not trace.exists()
    assert [value for value in (SECRET, "plain-t0ken") if value in json.dumps(editor.received)] == []


def test_a_half_typed_file_of_variables_does_not_hide_the_findings_of_another(editor: Editor) -> None:
    editor.put(DEFAULTS, 'web_port: eighty\nweb_name: "{{\n')
    assert rules(editor.edit(TASKS, "- debug: {msg: '{{ web_port + 1 }}'}\n")) == [("operand-types", 1)]


def test_a_worker_is_replaced_without_a_trace(editor: Editor) -> None:
    editor.edit(DEFAULTS, "web_port: eighty\n")
    [first] = editor.workers()
    for number in range(8):
        findings = editor.edit(TASKS, f"- debug: {{msg: '{{{{ web_port + {number} }}}}'}}\n# {'.' * 200_000}\n")
        assert rules(findings) == [("operand-types", 1)]
    assert first not in editor.workers()


def test_the_server_outlives_a_worker(editor: Editor) -> None:
    editor.edit(TASKS, "- ping:\n")
    os.kill(editor.workers()[0], signal.SIGKILL)
    assert rules(editor.edit(TASKS, "- fil:\n")) == [("unknown-module", 1)]


def test_a_project_that_cannot_be_opened_says_why(project: Engine) -> None:
    project.write("ansible.cfg", "[churten]\ncheck_ignore = no-such-rule\n")
    editor = start(project)
    editor.put(TASKS, "- ping:\n")
    shown = editor.receive(lambda message: message.get("method") == "window/showMessage")
    assert "no-such-rule" in shown["params"]["message"]
    assert editor.response("textDocument/rename", {})["error"]["code"] == -32601
    assert editor.quit() == 0
