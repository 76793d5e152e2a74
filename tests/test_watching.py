"""The status line, in a real pseudo-terminal, and --live, --changes-only, --profile and --events."""

import json
import os
import pty
import re
import select
import subprocess
import termios
from collections.abc import Iterator
from contextlib import contextmanager

from harness import Engine, wait_until

HOSTS = "quick ansible_connection=local\nslow ansible_connection=local\n"
ERASE = "\r\x1b[K"
WAIT_FOR_GO = "until [ -e go ]; do sleep 0.02; done"


class Terminal:
    def __init__(self, master: int) -> None:
        self.master = master
        self.is_open = True
        self.received = b""

    @property
    def text(self) -> str:
        try:
            while self.is_open and select.select([self.master], [], [], 0)[0]:
                self.received += os.read(self.master, 65536)
        except OSError:
            pass  # The other side has closed.
        return self.received.decode(errors="replace")

    @property
    def rows(self) -> list[str]:
        """What a person sees."""
        return [row.rpartition(ERASE)[2] for row in self.text.split("\r\n")]

    def close(self) -> None:
        self.is_open = False
        os.close(self.master)

    def wait_for(self, phrase: str) -> None:
        wait_until(lambda: phrase in self.text, f"`{phrase}` is shown")

    def wait_for_last_row(self, pattern: str) -> None:
        wait_until(lambda: re.search(pattern, self.rows[-1]), f"the last row matches {pattern}")


@contextmanager
def in_terminal(
    churten: Engine, play: str, *flags: str, columns: int = 100, code: int = 0, **environment: str
) -> Iterator[Terminal]:
    files = ("-i", churten.write("inventory", HOSTS), churten.write("play.yml", play))
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (24, columns))
    process = subprocess.Popen(
        ["setsid", "--ctty", *churten.playbook_command, *files, *flags],
        cwd=churten.folder,
        env={**churten.environment, "TERM": "xterm", "ANSIBLE_NOCOLOR": "1", **environment},
        stdin=slave,
        stdout=slave,
        stderr=slave,
    )
    os.close(slave)
    terminal = Terminal(master)
    try:
        yield terminal
        churten.write("go", "")
        wait_until(lambda: terminal.text and process.poll() is not None, "the run ends")
        rest = terminal.text  # This is the last chance to read it.
        assert process.returncode == code, rest
    finally:
        process.kill()
        process.wait()
        terminal.close()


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
            os.write(terminal.master, b"blue\r")
    assert "Colour: blue" in terminal.rows


def test_ctrl_c_at_the_keyboard_leaves_the_recap_and_no_status_line(churten: Engine) -> None:
    with in_terminal(churten, SLOW_PLAY, code=99) as terminal:
        terminal.wait_for_last_row("waiting for slow")
        os.write(terminal.master, b"\x03")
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


def test_live_output_comes_before_the_command_ends(churten: Engine) -> None:
    running = churten.start_tasks(f"- shell: echo one; echo two >&2; {WAIT_FOR_GO}; printf three", HOSTS, "--live")
    wait_until(lambda: b"slow ! two" in os.pread(running.stdout.fileno(), 65536, 0), "the first lines are shown")
    churten.write("go", "")
    running.finish().expect(0, "quick | one\n", "slow | one\n", "slow | three\nchanged: [slow]")


def test_live_output_masks_secrets_that_come_in_pieces(churten: Engine) -> None:
    tasks = r"""
        - set_fact:
            word: "{{ 'hunter2hunter2' | register_secret }}"
            key: "{{ 'first half\nsecond half' | register_secret }}"
        - shell: |
            printf 'a hunter2'; sleep 0.1; printf 'hunter2 b\nc first half\n'; sleep 0.1; printf 'second half d\n'
            printf '%020000dhunter2' 0; sleep 0.1; echo hunter2
        - shell: echo hidden
          no_log: true
    """
    run = churten.tasks(tasks, HOSTS, "--live", "--events", "events.jsonl")
    run.expect(0, "slow | a $REDACTED$ b\n", "slow | c $REDACTED$ d\n")
    events = [line for line in (churten.folder / "events.jsonl").read_text().splitlines() if '"output"' in line]
    assert events and not re.search("hunter|half|hidden", run.output + "".join(events))


def test_changes_only_hides_what_did_not_change(churten: Engine) -> None:
    tasks = """
        - {name: Quiet, debug: }
        - {name: Skipped, debug: , when: false}
        - {name: Some, debug: , loop: [1, 2], changed_when: item == 2}
        - {name: Broken, fail: , ignore_errors: true}
    """
    run = churten.tasks(tasks, HOSTS, "--changes-only").expect(0, "changed: [slow] => (item=2)", "fatal: [slow]")
    assert re.findall(r"TASK \[(\w+)", run.stdout) == ["Some", "Broken"]
    assert "ok: [" not in run.stdout and run.recap["slow"]["skipped"] == 1


def test_profile_ranks_tasks_and_tells_the_share_of_python(churten: Engine) -> None:
    churten.write("library/nap.py", "#!/usr/bin/python\n# WANT_JSON\nimport time\ntime.sleep(0.3)\nprint('{}')\n")
    run = churten.tasks("- {name: Brief, debug: }\n- {name: Nap, nap: }", HOSTS, "--profile").expect(0, "Python took")
    rows = re.findall(r"^ +([\d.]+)s +\d+% +(\d+)%  (\w+) \(play.yml:(\d)\)$", run.stdout, re.MULTILINE)
    assert {name: (line, python != "0") for _, python, name, line in rows} == {
        "Nap": ("5", True),
        "Brief": ("4", False),
    }
    assert float(rows[0][0]) >= float(rows[1][0])


def test_events_are_private_json_lines(churten: Engine) -> None:
    tasks = """
        - {name: Count, debug: {msg: "{{ item * 1.0 }}"}, loop: [.nan]}
        - {debug: {msg: "{{ missing }}"}, ignore_errors: true}
    """
    path = churten.write("events.jsonl", "left from before")
    churten.tasks(tasks, HOSTS, "--limit", "slow", "--events", str(path)).expect()
    events = [json.loads(line) for line in path.read_text().splitlines()]
    task = ["task_start", "host_start"]
    assert [event["event"] for event in events] == [
        *["run_start", "playbook_start", "play_start"],
        *[*task, "item_done", "task_done", *task, "task_done"],
        *["recap", "run_end"],
    ]
    item, failure, recap = events[5], events[9], events[10]
    assert (item["host"], item["task"]["name"], item["task"]["line"]) == ("slow", "Count", 5)
    assert item["result"]["msg"] == "nan"
    assert (failure["status"], failure["ignored"], failure["error"]["line"]) == ("failed", True, 6)
    assert recap["hosts"]["slow"]["ignored"] == 1
    assert path.stat().st_mode & 0o777 == 0o600


def test_an_events_file_that_cannot_be_made_stops_the_run_before_it_starts(churten: Engine) -> None:
    run = churten.tasks("- command: touch ran", HOSTS, "--events", "absent/events.jsonl")
    run.expect(5, "cannot write events to 'absent/events.jsonl'")
    assert not (churten.folder / "ran").exists()


def test_a_full_disk_ends_the_events_but_not_the_run(churten: Engine) -> None:
    churten.tasks("- command: 'true'", HOSTS, "--events", "/dev/full").expect(0, "cannot write events to '/dev/full'")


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
        os.write(terminal.master, b"\r")
    spelt = r"\u{1b}]0;title\u{7}\u{1b}[2J"
    assert all(text in terminal.text for text in (f"slow | {spelt}", f"\x1b[32mheard {spelt}", f"{spelt} Sure"))
    assert not re.search("\x07|\x1b]|\x1b\\[2J", terminal.text)


def test_piped_output_keeps_escape_codes_while_errors_go_to_a_terminal(churten: Engine) -> None:
    master, slave = pty.openpty()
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
            os.write(terminal.master, f"{command}\n".encode())
    assert re.search(r'"\{\{ 6 \* 7 \}\}",\s+25\s', terminal.text), terminal.text
