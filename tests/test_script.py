"""`script` over SSH behaves alike through the agent and in a session of its own.

With CASES_ENGINE=oracle, ansible-core runs these too.
"""

import os

import pytest
from harness import Engine, wait_until
from hosts import Host

# The script's body, more keys of its task, and what holds of the result.
CASES = {
    "both streams on one terminal": ("echo a; echo b >&2; echo c >/dev/tty", "", r"it.stdout == 'a\r\nb\r\nc\r\n'"),
    "the terminal's kind and size": ("echo $TERM; stty size", "", "it.stdout_lines == ['vt220', '0 0']"),
    "the terminal's name": ('[ "$SSH_TTY" = "$(tty)" ]', "", "it.rc == 0"),
    "a terminal under become": ("[ -t 0 ] && id -un", "become: true", "it.stdout_lines == ['root']"),
    "an unprivileged user": ("id -un", "become: true, become_user: daemon", "it.stdout_lines == ['daemon']"),
    "no terminal": (
        "echo a; echo b >&2",
        "vars: {ansible_ssh_use_tty: false}",
        r"[it.stdout, it.stderr] == ['a\n', 'b\n']",
    ),
    "the environment": ("echo $TERM $WORD", "environment: {TERM: own, WORD: a b}", "it.stdout_lines == ['own a b']"),
    "the locale as it is": ("echo ${LC_CTYPE-none}", "environment: {LANG: C}", "it.stdout_lines == ['none']"),
    "a failure": ("echo why; exit 3", "", "it.failed and it.rc == 3 and it.stdout_lines == ['why']"),
    "much output": ("seq 100000", "", "it.stdout_lines | length == 100000 and it.stdout_lines[-1] == '100000'"),
    "streams that it closes": ("exec <&- >&- 2>&-; sleep 0.3; exit 4", "", "it.rc == 4"),
    "a daemon that keeps the terminal": ("trap '' HUP; sleep 200 & echo left", "", "it.stdout_lines == ['left']"),
    "a daemon that keeps writing": ("trap '' HUP; while echo on; do sleep 0.1; done &", "", "it.rc == 0"),
    "a shell with flags": ("echo ran", "vars: {ansible_shell_executable: /bin/bash -e}", "it.stdout_lines == ['ran']"),
    "creates": ("exit 1", "args: {creates: /etc/passwd}", "it.skipped and not it.changed"),
    "removes": ("exit 1", "args: {removes: /none}", "it.skipped and not it.changed"),
    "a relative directory": ("true", "args: {chdir: tmp}", "it.failed and 'absolute' in it.msg"),
    "check mode": ("exit 1", "check_mode: true", "it.skipped"),
    "check mode that can tell": ("exit 1", "check_mode: true, args: {creates: /none}", "it.changed and 'rc' not in it"),
}


@pytest.fixture
def engine(request: pytest.FixtureRequest) -> Engine:
    chosen: Engine = request.getfixturevalue(os.getenv("CASES_ENGINE", "churten"))
    return chosen


@pytest.mark.parametrize("padding", [0, 3 << 20], ids=["small", "too large to go with its request"])
def test_a_script_runs_as_over_ssh(engine: Engine, shared_host: Host, padding: int) -> None:
    tasks = ""
    for number, (name, (body, keys, holds)) in enumerate(CASES.items()):
        engine.write(f"{number}.sh", f"#!/bin/sh\n{body}\nexit\n" + "#" * padding)
        tasks += f"- {{name: {name}, script: {number}.sh, register: it, ignore_errors: true, {keys}}}\n"
        tasks += f"- assert:\n    that: >-\n      {holds}\n    fail_msg: '{{{{ it | string | truncate(500) }}}}'\n"
    inventory = shared_host.inventory(ansible_shell_allow_world_readable_temp=True)
    engine.tasks(tasks, inventory, env={"TERM": "vt220"}).expect()


@pytest.mark.parametrize("shell", ["dash", "bash"])
def test_a_job_in_the_background_outlives_a_script_under_become(engine: Engine, host: Host, shell: str) -> None:
    host.shell(f"ln -sf {shell} /bin/sh")
    engine.write("start.sh", "#!/bin/sh\nstty sane\nsleep 300 >/dev/null 2>&1 &\necho $!\nexit 3")
    tasks = """
        - {script: start.sh, become: true, register: it, failed_when: it.rc != 3}
        - shell: sleep 0.3; grep -q sleep /proc/{{ it.stdout | int }}/cmdline
    """
    engine.tasks(tasks, host.inventory()).expect()


def test_a_timeout_ends_a_script_under_become(churten: Engine, shared_host: Host) -> None:
    churten.write("slow.sh", "#!/bin/sh\nsleep 301")
    churten.tasks("- {script: slow.sh, become: true, timeout: 2}", shared_host.inventory()).expect(2, "Timed out")
    wait_until(lambda: not shared_host.shell("pgrep -xf 'sleep 301'", check=False), "the script has ended")


def test_a_missing_script_matters_only_if_it_is_to_run(engine: Engine, shared_host: Host) -> None:
    engine.tasks("- script: missing.sh creates=/etc/passwd", shared_host.inventory()).expect(0, "skipped=1")
    engine.tasks("- script: missing.sh creates=/none", shared_host.inventory()).expect(2, "missing.sh")
