"""A run at a terminal: the status line, questions, the debugger, and escape codes that a host returns."""

import os
import re
import select
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from harness import Engine, wait_until
from harness.terminal import Terminal, at_a_terminal

HOSTS = "quick ansible_connection=local\nslow ansible_connection=local\n"
WAIT_FOR_GO = "until [ -e go ]; do sleep 0.02; done"


@contextmanager
def in_terminal(
    churten: Engine, play: str, *flags: str, columns: int = 100, code: int = 0, **environment: str
) -> Iterator[Terminal]:
    """Tasks that wait for `go` get it when the body ends."""
    argv = [*churten.playbook_command, "-i", churten.write("inventory", HOSTS), churten.write("play.yml", play), *flags]
    env = {"TERM": "xterm", "ANSIBLE_NOCOLOR": "1", **environment}
    with at_a_terminal(churten, argv, columns=columns, code=code, env=env) as terminal:
        yield terminal
        churten.write("go", "")


SLOW_PLAY = f"""
    - hosts: all
      gather_facts: false
      tasks:
        - name: "Wait \\e[31m here"
          shell: "{{{{ 'true' if inventory_hostname == 'quick' else '{WAIT_FOR_GO}' }}}}"
"""


def test_status_line_names_the_slow_host_and_leaves_no_trace(churten: Engine) -> None:
    with in_terminal(churten, SLOW_PLAY) as terminal:
        terminal.wait_for_last_row(r"^\[\d:\d\d\] 1/2 Wait \\u\{1b\}\[31m here \| waiting for slow \d+s$")
    assert "waiting for" not in "\n".join(terminal.rows)
    assert "changed: [slow]" in terminal.rows


def test_status_line_fits_a_narrow_terminal(churten: Engine) -> None:
    with in_terminal(churten, SLOW_PLAY, columns=14) as terminal:
        terminal.wait_for_last_row(r"^\[\d:\d\d\] 1/2 Wa$")


def test_status_line_can_be_switched_off(churten: Engine) -> None:
    play = "- {hosts: slow, gather_facts: false, tasks: [command: sleep 0.5]}"
    with in_terminal(churten, play, CHURTEN_STATUS_LINE="false") as terminal:
        pass
    assert "\x1b" not in terminal.text


def test_status_line_keeps_away_from_questions(churten: Engine) -> None:
    play = """
        - {hosts: slow, gather_facts: false, tasks: [command: sleep 0.3]}
        - hosts: slow
          gather_facts: false
          vars_prompt: [{name: colour, prompt: Colour, private: false}]
          tasks: [pause: {prompt: Ready}]
    """
    with in_terminal(churten, play) as terminal:
        for question in ("Colour:", "Ready:"):
            terminal.wait_for(question)
            before = terminal.text
            assert not select.select([terminal.master], [], [], 0.5)[0] or not terminal.text[len(before) :].strip()
            terminal.press("blue\r")
    assert "Colour: blue" in terminal.rows


def test_ctrl_c_at_the_keyboard_leaves_the_recap_and_no_status_line(churten: Engine) -> None:
    with in_terminal(churten, SLOW_PLAY, code=99) as terminal:
        terminal.wait_for_last_row("waiting for slow")
        terminal.press("\x03")
        terminal.wait_for("PLAY RECAP")
    assert "waiting for" not in "\n".join(terminal.rows)


def test_live_output_scrolls_above_the_status_line(churten: Engine) -> None:
    play = f"""
        - hosts: slow
          gather_facts: false
          tasks:
            - {{name: Quiet, debug: }}
            - shell: until [ -e speak ]; do sleep 0.02; done; echo one; {WAIT_FOR_GO}
    """
    with in_terminal(churten, play, "--live", "--changes-only", "--profile") as terminal:
        terminal.wait_for_last_row("0/1 shell")
        churten.write("speak", "")
        terminal.wait_for("slow | one\r\n")
        terminal.wait_for_last_row("0/1 shell")
    assert "slow | one" in terminal.rows
    assert [row.split(" *")[0] for row in terminal.rows if row.startswith(("TASK", "PROFILE"))] == [
        "TASK [shell]",
        "PROFILE",
    ]


def test_piped_output_has_no_status_line(churten: Engine) -> None:
    run = churten.tasks("- command: sleep 0.5", env={"TERM": "xterm"}).expect()
    assert "\r" not in run.output and "\x1b" not in run.output


CODES = r"\033]0;title\007\033[2J"


def test_escape_codes_are_spelt_out_in_live_output_questions_and_python_callbacks(churten: Engine) -> None:
    churten.write(
        "callback_plugins/echo.py",
        """
        from ansible.plugins.callback import CallbackBase

        class CallbackModule(CallbackBase):
            def v2_runner_on_ok(self, result):
                print("\\x1b[32mheard", result.result.get("stdout"))
        """,
    )
    play = f"""
        - hosts: slow
          gather_facts: false
          tasks:
            - shell: printf '{CODES}'
              register: said
        - hosts: slow
          gather_facts: false
          vars_prompt: [{{name: sure, prompt: "{{{{ hostvars.slow.said.stdout }}}} Sure", private: false}}]
    """
    with in_terminal(churten, play, "--live") as terminal:
        terminal.wait_for("Sure:")
        terminal.press("\r")
    spelt = r"\u{1b}]0;title\u{7}\u{1b}[2J"
    assert all(text in terminal.text for text in (f"slow | {spelt}", f"\x1b[32mheard {spelt}", f"{spelt} Sure"))
    assert not re.search("\x07|\x1b]|\x1b\\[2J", terminal.text)


def test_piped_output_keeps_escape_codes_while_errors_go_to_a_terminal(churten: Engine) -> None:
    master, slave = os.openpty()
    argv = [churten.playbook_command[0], "adhoc", "localhost", "-a", f"printf '{CODES}'"]
    done = subprocess.run(argv, env=churten.environment, stdout=subprocess.PIPE, stderr=slave, check=True)
    os.close(slave)
    os.close(master)
    assert b"\x1b]0;title\x07\x1b[2J" in done.stdout


def test_the_debugger_renders_what_is_typed_but_not_what_a_host_said(churten: Engine) -> None:
    play = """
        - hosts: quick
          gather_facts: false
          tasks:
            - {debug: {msg: !unsafe "{{ 6 * 7 }}"}, debugger: always}
    """
    with in_terminal(churten, play) as terminal:
        commands = ["task.args['msg'] = [result.msg, '{{ 5 * 5 }}']", "redo", "continue"]
        for number, command in enumerate(commands, 1):
            wait_until(lambda count=number: terminal.text.count("(debug)> ") == count, "the debugger asks")
            terminal.press(f"{command}\n")
    assert re.search(r'"\{\{ 6 \* 7 \}\}",\s+25\s', terminal.text), terminal.text
