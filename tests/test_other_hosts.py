"""Network devices, Windows and PowerShell, against the mocks in `lab/mock_devices.py`, and runs that are handed over.

The plays in `other_hosts/` assert their own results. With CASES_ENGINE=oracle, ansible-core runs the tests that take
`engine`. Those that need PowerShell run where `pwsh` is in PATH, or PWSH names it.
"""

import shutil
import signal
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import devices
import pytest
from devices import Devices
from harness import Engine, Run, Sshd
from harness.engine import FAILED, INTERRUPTED, LOCALHOST, UNREACHABLE, wait_until

PLAYS = Path(__file__).with_name("other_hosts")
SHOW = "ansible.netcommon.cli_command: {command: show privilege}"
TASK_FOR = {
    "switch": SHOW,
    "router": "ansible.netcommon.netconf_get: {}",
    "api": "ansible.netcommon.restconf_config: {path: /a, method: put, content: '{}'}",
}
IMPATIENT = {"ansible_command_timeout": 2, "ansible_connect_timeout": 15}
IMPATIENT_WITH_WINDOWS = {
    "ansible_winrm_operation_timeout_sec": 1,
    "ansible_winrm_read_timeout_sec": 2,
    "ansible_psrp_operation_timeout": 1,
    "ansible_psrp_read_timeout": 2,
    "ansible_psrp_connection_timeout": 2,
}
Start = Callable[[str], Devices]

needs_pwsh = pytest.mark.skipif(not devices.pwsh(), reason="pwsh is neither in PATH nor named in PWSH")


@pytest.fixture
def start(tmp_path: Path) -> Iterator[Start]:
    with ExitStack() as stack:
        yield lambda kind: stack.enter_context(devices.running(kind, tmp_path / kind))


@pytest.fixture
def closed_port() -> Iterator[str]:
    """It is taken, and nothing listens on it."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield str(holder.getsockname()[1])


@pytest.fixture
def silent_port() -> Iterator[str]:
    """Connections to it succeed, and nothing is ever said."""
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield str(holder.getsockname()[1])


@pytest.fixture
def environment(environment: dict[str, str], tmp_path: Path) -> dict[str, str]:
    shutil.copytree(PLAYS, tmp_path, dirs_exist_ok=True)
    return environment | devices.environment()


def play(engine: Engine, name: str, inventory: str, *flags: str) -> Run:
    return engine.playbook("-i", engine.write("inventory", inventory), name, *flags)


def sessions(device: Devices) -> list[str]:
    """A mock notices the end of a connection a moment after its client."""
    wait_until(lambda: device.log().count("LOGIN") == device.log().count("LOGOUT"), "every session has ended")
    return [line for line in device.log() if line in ("LOGIN", "LOGOUT")]


def command_lines(environment: dict[str, str]) -> bytes:
    """Those of this test's processes, which are known by their home."""
    lines = b""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"HOME={environment['HOME']}\0".encode() in (process / "environ").read_bytes():
                lines += (process / "cmdline").read_bytes()
    return lines


@pytest.mark.parametrize("kind", ["switch", "router", "api"])
def test_a_play_configures_a_device_in_one_session(kind: str, engine: Engine, start: Start, environment: dict) -> None:
    device = start(kind)
    play(engine, f"{kind}.yml", device.inventory()).expect(0)
    assert sessions(device) == ["LOGIN", "LOGOUT"]
    assert not list(Path(environment["HOME"], ".ansible/pc").iterdir())


def test_a_session_ends_with_its_play_and_at_a_reset(engine: Engine, start: Start) -> None:
    device = start("switch")
    engine.write(
        "plays.yml",
        f"""
        - {{hosts: all, gather_facts: false, tasks: [{SHOW}, {SHOW}, meta: reset_connection, {SHOW}]}}
        - {{hosts: all, gather_facts: false, tasks: [{SHOW}]}}
        """,
    )
    play(engine, "plays.yml", device.inventory()).expect(0)
    assert sessions(device).count("LOGIN") == 3


def test_a_command_without_an_answer_times_out(engine: Engine, start: Start) -> None:
    tasks = f"""
        - {SHOW}
        - ansible.netcommon.cli_command: {{command: hang}}
          vars: {{ansible_command_timeout: 1}}
    """
    engine.tasks(tasks, start("switch").inventory()).expect(FAILED, "timeout value is 1 secs")


def test_an_interrupt_ends_the_session(churten: Engine, start: Start) -> None:
    device = start("switch")
    running = churten.start_tasks("- ansible.netcommon.cli_command: {command: hang}", device.inventory())
    wait_until(lambda: "terminal width 0" in device.log(), "the session is set up")
    lines = command_lines(dict(churten.environment))
    assert b"playbook" in lines and b"open-sesame" not in lines and b"enable-me" not in lines
    running.signal(signal.SIGINT)
    running.finish().expect(INTERRUPTED)
    assert sessions(device) == ["LOGIN", "LOGOUT"]


@pytest.mark.parametrize("kind", TASK_FOR)
def test_a_device_that_is_gone_silent_or_refuses_is_unreachable(
    kind: str, churten: Engine, start: Start, closed_port: str, silent_port: str
) -> None:
    device = start(kind)
    inventory = (
        device.inventory("fine")
        + device.inventory("gone", port=closed_port, ansible_network_cli_retries=0)
        + device.inventory("silent", port=silent_port, ansible_network_cli_retries=0, **IMPATIENT)
        + device.inventory("refusing", ansible_user="other", ansible_password="not-the-word")
    )
    run = churten.tasks(f"- {TASK_FOR[kind]}", inventory, "-vvvv").expect(UNREACHABLE)
    assert {host: counts["unreachable"] for host, counts in run.recap.items()} == {
        "fine": 0,
        "gone": 1,
        "silent": 1,
        "refusing": 1,
    }
    assert run.recap["fine"]["ok"] == 1
    assert not [word for word in ("open-sesame", "not-the-word", "enable-me") if word in run.output]


def test_a_device_that_goes_during_a_play_leaves_the_others(churten: Engine, start: Start) -> None:
    device = start("switch")
    inventory = device.inventory("staying") + device.inventory("going", ansible_host="localhost")
    tasks = f"""
        - {SHOW}
        - ansible.netcommon.cli_command: {{command: "{{{{ 'vanish' if inventory_hostname == 'going' else 'show version' }}}}"}}
          vars: {{ansible_command_timeout: 2}}
        - {SHOW}
    """
    run = churten.tasks(tasks, inventory).expect(UNREACHABLE)
    assert (run.recap["staying"]["ok"], run.recap["going"]["unreachable"]) == (3, 1)


def test_a_play_that_expects_a_refused_login_sees_a_failure(engine: Engine, start: Start) -> None:
    tasks = f"""
        - {SHOW}
          ignore_errors: true
        - block: [{SHOW}]
          rescue: [debug: {{msg: rescued}}]
        - block: [{SHOW}]
          always: [debug: {{msg: cleaned up}}]
    """
    run = engine.tasks(tasks, start("switch").inventory(ansible_password="not-the-word")).expect(FAILED, "cleaned up")
    assert (run.recap["device"]["ignored"], run.recap["device"]["rescued"]) == (1, 1)


@pytest.mark.parametrize(
    ("kind", "connection", "package"),
    [
        ("switch", "network_cli", "ansible-pylibssh"),
        ("router", "netconf", "ncclient"),
        ("windows", "winrm", "pywinrm"),
        ("windows", "psrp", "pypsrp"),
    ],
)
def test_a_missing_library_is_named(
    kind: str, connection: str, package: str, churten: Engine, closed_port: str
) -> None:
    inventory = Devices(kind, churten.directory, [closed_port]).inventory(ansible_connection=connection)
    run = churten.tasks(f"- {TASK_FOR.get(kind, 'raw: dir')}", inventory, env={"PYTHONPATH": ""})
    run.expect(FAILED, f"-m pip install {package}`")


@pytest.mark.parametrize("connection", ["winrm", "psrp"])
def test_windows_that_is_gone_silent_or_refuses_is_unreachable(
    connection: str, churten: Engine, start: Start, closed_port: str, silent_port: str
) -> None:
    host = start("windows")
    inventory = (
        host.inventory("gone", ansible_connection=connection, port=closed_port)
        + host.inventory("silent", ansible_connection=connection, port=silent_port, **IMPATIENT_WITH_WINDOWS)
        + host.inventory("refusing", ansible_connection=connection, ansible_password="not-the-word")
        + LOCALHOST
    )
    run = churten.tasks("- raw: echo", inventory, "-vvvv").expect(UNREACHABLE)
    assert [run.recap[name]["unreachable"] for name in ("gone", "silent", "refusing", "localhost")] == [1, 1, 1, 0]
    assert "not-the-word" not in run.output and "open-sesame" not in run.output


@needs_pwsh
@pytest.mark.parametrize("connection", ["winrm", "psrp"])
def test_windows_runs_modules(connection: str, engine: Engine, start: Start) -> None:
    host = start("windows").inventory(ansible_connection=connection, ansible_pwsh_interpreter=devices.pwsh())
    play(engine, "windows.yml", host).expect(0)


@needs_pwsh
def test_powershell_as_the_login_shell(engine: Engine, tmp_path: Path) -> None:
    with Sshd.serving(tmp_path / "sshd", f'ForceCommand {devices.pwsh()} -c "$SSH_ORIGINAL_COMMAND"') as sshd:
        host = sshd.inventory(ansible_shell_type="powershell", ansible_pwsh_interpreter=devices.pwsh())
        play(engine, "windows.yml", host).expect(0)


@needs_pwsh
def test_a_powershell_module_on_linux(engine: Engine, sshd: Sshd) -> None:
    play(engine, "powershell.yml", sshd.inventory(ansible_pwsh_interpreter=devices.pwsh())).expect(0)


def test_ssh_to_windows_gets_its_password(engine: Engine) -> None:
    ssh = engine.write("ssh", '#!/bin/sh\n"$SSH_ASKPASS" "password:" | tr a-z A-Z\n', 0o755)
    host = f"windows ansible_shell_type=cmd ansible_password=open-sesame ansible_ssh_executable={ssh}"
    engine.tasks("- raw: dir", host, "-v").expect(0, "OPEN-SESAME")


TWO_HOSTS = "one ansible_connection=local\ntwo ansible_connection=local drained=True\n"
NOTICE = "the strategy plugin `no_drained` needs ansible-core"


def test_a_strategy_plugin_hands_over_the_whole_run(churten: Engine) -> None:
    visit = "gather_facts: false, tasks: [debug: {msg: 'visited {{ inventory_hostname }}'}]"
    churten.write("first.yml", f"- {{hosts: one, {visit}}}")
    churten.write("second.yml", "- import_playbook: plays/own.yml")
    churten.write("plays/own.yml", f"- {{hosts: all, strategy: no_drained, {visit}}}")
    (churten.directory / "strategy_plugins").rename(churten.directory / "plays/strategy_plugins")
    output = play(churten, "first.yml", TWO_HOSTS, "second.yml").expect(0).output
    assert [output.count(words) for words in (NOTICE, "visited one", "visited two")] == [1, 2, 0]

    refused = play(churten, "first.yml", TWO_HOSTS, "second.yml", "--journal", "journal")
    assert "visited" not in refused.expect(1, NOTICE, "has no --journal").output
    assert NOTICE not in play(churten, "second.yml", TWO_HOSTS, "--syntax-check").expect(0).output


def test_a_configured_strategy_plugin_hands_over_an_ad_hoc_command(churten: Engine) -> None:
    settings = {"ANSIBLE_STRATEGY": "no_drained", "ANSIBLE_STRATEGY_PLUGINS": "strategy_plugins"}
    run = churten.run("adhoc", "all", "-i", churten.write("inventory", TWO_HOSTS), "-m", "debug", env=settings)
    assert "two |" not in run.expect(0, NOTICE, "one | SUCCESS").output


def test_the_console_is_ansible_cores(churten: Engine) -> None:
    churten.run("link", "bin").expect(0)
    argv = ["bin/ansible-console", "-i", churten.write("inventory", TWO_HOSTS), "one"]
    typed = "debug msg={{6*7}}\n"
    run = subprocess.run(
        argv, check=False, input=typed, cwd=churten.directory, env=churten.environment, capture_output=True, text=True
    )
    assert '"msg": 42' in run.stdout, run.stderr
