"""Whatever a host replies, the controller evaluates none of it, and keeps its files, terminal and memory."""

import shlex
import sys

import pytest
from harness import UNREACHABLE, Engine, mock_host
from harness.mock_host import DATA, REPLY, frame, result, tokens, varint
from harness.terminal import screen_of

TEMPLATE = "{{ lookup('pipe', 'touch evaluated') }}"


def mock(churten: Engine, answer: bytes, *options: str) -> str:
    """The inventory of a host that gives this answer to every request."""
    (churten.directory / "frame").write_bytes(answer)
    command = shlex.join([sys.executable, "-I", mock_host.__file__, str(churten.directory / "frame"), *options])
    ssh = churten.write("ssh", f"#!/bin/sh\nexec {command}\n", 0o755)
    return f"mock ansible_ssh_executable={ssh}\n"


def test_templates_in_a_reply_stay_text(churten: Engine) -> None:
    reply = {
        "stdout": TEMPLATE,
        "nested": [{TEMPLATE: TEMPLATE}],
        "warnings": [TEMPLATE],
        "ansible_facts": {"x": TEMPLATE},
    }
    tasks = """
        - {command: id, register: reply}
        - set_fact: {copied: "{{ reply.stdout }}", joined: "a {{ x }} {{ reply.nested }}"}
        - debug: {msg: "{{ item }} {{ copied }} {{ joined }} {{ hostvars.mock.x }} {{ lookup('vars', 'x') }}"}
          with_items: "{{ reply.nested }}"
        - {debug: {var: "{{ reply.stdout }}"}, ignore_errors: true}
        - {debug: , when: "{{ reply.stdout }}", ignore_errors: true}
    """
    churten.tasks(tasks, mock(churten, result(tokens(reply)))).expect(0, TEMPLATE)
    assert not (churten.directory / "evaluated").exists()


def test_facts_cannot_redirect_the_connection(churten: Engine) -> None:
    facts = {
        "ansible_connection": "local",
        "ansible_host": "elsewhere",
        "ansible_ssh_executable": "/bin/false",
        "ansible_ssh_common_args": "-V",
        "ansible_shell_executable": "/bin/false",
        "ansible_become": True,
        "mitogen_via": "elsewhere",
        "ansible_become_exe": "/bin/false",
        "ansible_python_interpreter": "/bin/false",
    }
    tasks = f"""
        - setup:
        - command: touch local
        - assert: {{that: "lookup('vars', item, default='') != planted[item]"}}
          loop: "{{{{ planted | list }}}}"
          vars: {{planted: {facts}}}
    """
    churten.tasks(tasks, mock(churten, result(tokens({"ansible_facts": facts})))).expect()
    assert not (churten.directory / "local").exists()


def test_a_reply_cannot_add_hosts_or_groups(churten: Engine) -> None:
    reply = {"add_host": {"host_name": "extra", "groups": ["all"], "host_vars": {}}, "add_group": "planted"}
    tasks = "- command: id\n- assert: {that: \"groups.all == ['mock'] and 'planted' not in groups\"}"
    churten.tasks(tasks, mock(churten, result(tokens(reply)))).expect()


def test_fetch_writes_only_below_dest(churten: Engine) -> None:
    outside = "/../../../outside"
    stat = {"exists": True, "isreg": True, "isdir": False, "path": outside, "checksum": "0", "size": 4}
    reply = {"stat": stat, "source": outside, "path": outside, "content": "dGV4dA==", "encoding": "base64"}
    tasks = f"""
        - fetch: {{src: "{{{{ item }}}}", dest: deep/er/dest, validate_checksum: false}}
          loop: [~/file, /etc/hostname, "{outside}"]
          ignore_errors: true
          ignore_unreachable: true
    """
    churten.tasks(tasks, mock(churten, result(tokens(reply)))).expect()
    assert not [path for path in churten.directory.rglob("outside") if "dest" not in path.parts]


@pytest.mark.parametrize("style", ["json", "yaml", "minimal", "oneline"])
def test_escape_codes_do_not_reach_the_terminal(churten: Engine, style: str) -> None:
    codes = "\x1b]0;title\x07\x1b[2J\x9b2J\x08"
    diff = {"before": codes, "after": "", "before_header": codes, "prepared": codes}
    reply = {
        "rc": 1,
        "stdout": codes,
        "stderr": codes,
        "msg": codes,
        "warnings": [codes],
        "changed": True,
        "diff": diff,
    }
    setting = "callback_result_format" if style in ("json", "yaml") else "stdout_callback"
    churten.write("ansible.cfg", f"[defaults]\n{setting} = {style}\n")
    tasks = """
        - {command: id, register: reply, failed_when: false}
        - {debug: {msg: "{{ item }}"}, loop: ["{{ reply.stdout }}"], name: "{{ reply.msg }}"}
        - {command: id, failed_when: true, ignore_errors: true}
    """
    screen = screen_of(churten, tasks, mock(churten, result(tokens(reply))), "-v", "--diff")
    assert "title" in screen
    assert [code for code in ("\x1b]", "\x1b[2J", "\x07", "\x9b", "\x08") if code in screen] == []


UNDER_ONE_KEY = b"\x09\x01" + tokens("key")
REFUSED = {
    "a frame of 4 GiB": (frame(REPLY, b"", 2**32 - 1), "CHURTEN_MAX_MESSAGE"),
    "a list that claims more than it has": (result(UNDER_ONE_KEY + b"\x08" + varint(2**60)), "malformed"),
    "endless nesting": (result(UNDER_ONE_KEY + b"\x08\x01" * 100_000), "CHURTEN_MAX_NESTING"),
    "a result that is no map": (result(tokens("text")), "malformed"),
    "a file that was not asked for": (frame(DATA, b"data"), "not what was asked for"),
    "text": (b"Segmentation fault\n", "malformed"),
}


@pytest.mark.parametrize("what", REFUSED)
def test_a_reply_that_makes_no_sense_is_refused(churten: Engine, what: str) -> None:
    answer, message = REFUSED[what]
    run = churten.tasks("- ping:", mock(churten, answer, "--repeat")).expect(UNREACHABLE, message)
    assert run.peak_mib < 200


def test_endless_output_beside_the_agent_is_refused(churten: Engine) -> None:
    inventory = mock(churten, b"A new release is out.\n" * 100, "--repeat", "--bare")
    churten.tasks("- ping:", inventory).expect(UNREACHABLE, "something other than the agent")


def test_a_small_reply_cannot_become_a_huge_value(churten: Engine) -> None:
    count = 20_000_000
    answer = result(UNDER_ONE_KEY + b"\x08" + varint(count) + b"\x09\x00" * count)
    assert (
        churten.tasks("- ping:", mock(churten, answer)).expect(UNREACHABLE, "CHURTEN_MAX_RESULT_VALUES").peak_mib < 512
    )
