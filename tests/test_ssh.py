"""SSH as people have it, against a real sshd on loopback."""

import getpass
import re
import subprocess
from pathlib import Path

import pytest
from harness import FAILED, UNREACHABLE, Engine, Sshd
from harness.sshd import free_port
from harness.terminal import screen_of

PING = "- ping:"


def checking_keys(known_hosts: Path) -> str:
    return f"-F /dev/null -o UserKnownHostsFile={known_hosts} -o GlobalKnownHostsFile=/dev/null"


def protect(key: Path, passphrase: str) -> None:
    subprocess.run(["ssh-keygen", "-q", "-p", "-a", "1", "-N", passphrase, "-f", key], capture_output=True, check=True)


def logging_ssh(churten: Engine, before: str = "") -> tuple[Path, Path]:
    """A wrapper of ssh, and the file in which it notes the arguments of each call."""
    log = churten.directory / "calls"
    return churten.write("ssh", f'#!/bin/sh\necho "$*" >>{log}\n{before}\nexec ssh "$@"\n', 0o755), log


def test_a_run_starts_one_ssh_and_the_next_reuses_login_and_agent(churten: Engine, sshd: Sshd) -> None:
    ssh, calls = logging_ssh(churten)
    inventory = sshd.inventory(ansible_ssh_executable=ssh)
    tasks = """
        - copy: {content: text, dest: ~/file}
        - command: cat file chdir=~
          loop: [1, 2]
        - slurp: {src: ~/file}
    """
    churten.tasks(tasks, inventory).expect()
    (agent,) = (sshd.home / ".ansible/churten").iterdir()
    cached = agent.stat()
    churten.tasks(tasks, inventory).expect()
    assert (len(calls.read_text().splitlines()), sshd.logins()) == (2, 1)
    assert (agent.stat().st_ino, agent.stat().st_mtime_ns) == (cached.st_ino, cached.st_mtime_ns)
    assert (agent.parent.stat().st_mode & 0o777, cached.st_mode & 0o777) == (0o700, 0o755)


def test_hosts_that_delegate_share_the_connection(churten: Engine, sshd: Sshd) -> None:
    ssh, calls = logging_ssh(churten)
    inventory = sshd.inventory("hub", ansible_ssh_executable=ssh) + "web[1:4] ansible_connection=local\n"
    run = churten.tasks("- {ping: , delegate_to: hub}", inventory).expect()
    assert (len(run.recap), len(calls.read_text().splitlines())) == (5, 1)


def test_a_full_pool_closes_the_newest_connection(churten: Engine, sshd: Sshd) -> None:
    ssh, calls = logging_ssh(churten)
    hosts = [sshd.inventory(f"h{n}", ansible_ssh_executable=ssh, ansible_ssh_timeout=20 + n) for n in range(3)]
    churten.tasks(f"{PING}\n{PING}", "".join(hosts), "-f", "1", env={"CHURTEN_MAX_CONNECTIONS": "2"}).expect()
    assert calls.read_text().count("ConnectTimeout=20") == 1


def test_options_reach_ssh_in_the_order_of_their_precedence(churten: Engine, sshd: Sshd) -> None:
    ssh, calls = logging_ssh(churten)
    inventory = sshd.inventory(
        ansible_ssh_executable=ssh,
        ansible_ssh_args="-o ControlMaster=auto -o ControlPersist=1",
        ansible_ssh_extra_args="-tt -o Compression=no",
        ansible_control_path="%(directory)s/%%p",
    )
    churten.tasks(PING, inventory, "-T", "33").expect()
    expected = ["ControlPersist=1", f"Port={sshd.port}", "ConnectTimeout=33", "LogLevel", "Compression=no", 'cp/%p"']
    places = [calls.read_text().index(word) for word in expected]
    assert places == sorted(places)


def test_a_variable_wins_over_a_keyword_and_that_over_a_flag(churten: Engine, sshd: Sshd) -> None:
    keywords = f"- {{ping: , port: {sshd.port}, remote_user: {getpass.getuser()}}}"
    churten.tasks(keywords, sshd.inventory(ansible_port=None, ansible_user=None), "-u", "missing").expect()
    churten.tasks("- {ping: , remote_user: missing}", sshd.inventory()).expect()


def test_a_closed_port_is_unreachable_after_the_retries(churten: Engine, sshd: Sshd) -> None:
    ssh, calls = logging_ssh(churten)
    inventory = sshd.inventory(ansible_port=free_port(), ansible_ssh_executable=ssh, ansible_ssh_retries=1)
    churten.tasks(PING, inventory).expect(UNREACHABLE, "Failed to connect to the host via ssh", "Connection refused")
    assert len(calls.read_text().splitlines()) == 2


@pytest.mark.parametrize("task", [PING, "- raw: id"])
def test_a_retry_can_succeed(churten: Engine, sshd: Sshd, task: str) -> None:
    ssh, _ = logging_ssh(
        churten, f'[ $(wc -l <{churten.directory}/calls) = 1 ] && set -- -o LogLevel=QUIET -p {free_port()} "$@"'
    )
    churten.tasks(task, sshd.inventory(ansible_ssh_executable=ssh, ansible_ssh_retries=2)).expect()


def test_a_raw_command_is_not_tried_again(churten: Engine, sshd: Sshd) -> None:
    tasks = "- raw: 'echo once >>~/runs; echo ssh: lost >&2; exit 255'"
    churten.tasks(tasks, sshd.inventory(ansible_ssh_retries=2)).expect(UNREACHABLE)
    assert (sshd.home / "runs").read_text() == "once\n"


def test_a_jump_host(churten: Engine, sshd: Sshd) -> None:
    with Sshd.serving(churten.directory / "bastion") as bastion:
        settings = f"""
            Host bastion
                HostName 127.0.0.1
                Port {bastion.port}
                IdentityFile {bastion.key}
            Host *
                StrictHostKeyChecking no
                UserKnownHostsFile /dev/null
        """
        arguments = f"-F {churten.write('config', settings)} -J bastion"
        churten.tasks(f"{PING}\n- raw: id", sshd.inventory(ansible_ssh_common_args=arguments)).expect()
        assert (bastion.logins(), sshd.logins()) == (1, 1)


def mitogen_inventory(churten: Engine, sshd: Sshd, via: str, **variables: object) -> tuple[str, Path]:
    """Hosts `jump` and `inner`, and the file in which the `ssh` for `inner` notes whether a login started it."""
    ssh, _ = logging_ssh(churten, f"echo ${{SSH_CONNECTION:+jumped}} >>{churten.directory}/origins")
    inner = sshd.inventory("inner", ansible_ssh_executable=ssh, mitogen_via=via, **variables)
    return sshd.inventory("jump") + inner, churten.directory / "origins"


@pytest.mark.parametrize(("strategy", "origins"), [("mitogen_linear", ["jumped"] * 2), ("linear", ["", ""])])
def test_mitogen_via_counts_under_mitogen(churten: Engine, sshd: Sshd, strategy: str, origins: list[str]) -> None:
    inventory, seen = mitogen_inventory(churten, sshd, "jump")
    churten.tasks(f"{PING}\n- raw: id", inventory, "-l", "inner", env={"ANSIBLE_STRATEGY": strategy}).expect()
    assert seen.read_text().splitlines() == origins


@pytest.mark.parametrize(
    ("via", "variables", "message"),
    [
        ("missing", {}, "not in the inventory"),
        ("inner", {}, "in a circle"),
        ("su:root@jump", {}, "only with `sudo`"),
        ("jump", {"ansible_password": "plum-orchard"}, "cannot be used with a password"),
    ],
)
def test_a_mitogen_via_that_cannot_be_followed_reaches_no_host(
    churten: Engine, sshd: Sshd, via: str, variables: dict[str, str], message: str
) -> None:
    inventory, _ = mitogen_inventory(churten, sshd, via, **variables)
    churten.tasks(PING, inventory, "-l", "inner", env={"ANSIBLE_STRATEGY": "mitogen_free"}).expect(FAILED, message)
    assert sshd.logins() == 0


def test_host_keys_are_checked_unless_that_is_turned_off(churten: Engine, sshd: Sshd) -> None:
    known_hosts = churten.directory / "known_hosts"
    inventory = sshd.inventory(ansible_ssh_common_args=checking_keys(known_hosts), ansible_ssh_args="-C")
    churten.tasks(PING, inventory).expect(UNREACHABLE, "Host key verification failed")
    churten.tasks(PING, inventory, env={"ANSIBLE_HOST_KEY_CHECKING": "false"}).expect()
    churten.tasks(PING, inventory).expect()
    known_hosts.write_text(f"[127.0.0.1]:{sshd.port} {Path(f'{sshd.key}.pub').read_text()}")
    churten.tasks(PING, inventory).expect(UNREACHABLE, "HOST IDENTIFICATION HAS CHANGED")


def test_a_key_and_its_passphrase_in_variables(churten: Engine, sshd: Sshd) -> None:
    protect(sshd.key, "open sesame")
    inventory, key = sshd.inventory(ansible_ssh_private_key_file=None), sshd.key.read_text()
    given = {"ANSIBLE_PRIVATE_KEY": key, "ANSIBLE_PRIVATE_KEY_PASSPHRASE": "not the one"}
    churten.tasks(PING, inventory, env=given).expect(UNREACHABLE, "Permission denied")
    churten.tasks(PING, inventory, env=given | {"ANSIBLE_PRIVATE_KEY_PASSPHRASE": "open sesame"}).expect()


def test_one_typed_passphrase_serves_every_host(churten: Engine, sshd: Sshd) -> None:
    protect(sshd.key, "open sesame")
    hosts = [sshd.inventory(f"h{n}", ansible_ssh_args="-C", ansible_ssh_timeout=20 + n) for n in range(3)]
    screen = screen_of(churten, PING, "".join(hosts), answers={"': ": "open sesame"})
    assert (screen.count("Enter passphrase"), "sesame" in screen, sshd.logins()) == (1, False, 3)


def test_questions_about_host_keys_take_turns(churten: Engine, sshd: Sshd) -> None:
    files = [churten.directory / f"known{n}" for n in range(3)]
    hosts = [
        sshd.inventory(file.name, ansible_ssh_args="-C", ansible_ssh_common_args=checking_keys(file)) for file in files
    ]
    screen = screen_of(churten, PING, "".join(hosts), answers={"[fingerprint])? ": "yes"})
    assert [turn.count("authenticity") for turn in screen.split("? yes")] == [1, 1, 1, 0]
    assert all(file.read_text() for file in files)


def test_reset_connection_logs_in_again(churten: Engine, sshd: Sshd) -> None:
    churten.tasks(f"{PING}\n- meta: reset_connection\n{PING}", sshd.inventory()).expect()
    assert sshd.logins() == 2


def test_raw_runs_on_a_terminal_and_needs_no_agent(churten: Engine, sshd: Sshd) -> None:
    tasks = r"""
        - {raw: "echo out; echo err >&2; exit 3", register: terminal, ignore_errors: true}
        - {raw: "echo out; echo err >&2", register: pipes, vars: {ansible_ssh_use_tty: false}}
        - assert:
            that:
              - terminal.rc == 3 and terminal.stdout == on_terminal
              - pipes.stdout_lines == ['out'] and pipes.stderr_lines == ['err']
          vars: {on_terminal: "out\r\nerr\r\n"}
    """
    churten.tasks(tasks, sshd.inventory()).expect()
    assert not (sshd.home / ".ansible").exists()


def test_a_host_name_is_never_an_option(churten: Engine, sshd: Sshd) -> None:
    churten.tasks(PING, sshd.inventory(ansible_host="-V")).expect(UNREACHABLE, "is not the name of a host")


@pytest.mark.parametrize("why", ["another processor", "turned off"])
def test_python_does_the_work_where_there_is_no_agent(churten: Engine, sshd: Sshd, why: str) -> None:
    churten.write("bin/uname", "#!/bin/sh\necho Linux m68k\n", 0o755)
    shell = churten.write("shell", f'#!/bin/sh\nPATH={churten.directory}/bin:$PATH exec /bin/sh "$@"\n', 0o755)
    is_off = why == "turned off"
    inventory = sshd.inventory(ansible_shell_executable=None if is_off else shell)
    tasks = """
        - copy: {content: "{{ 6 * 7 }}\\n", dest: "{{ playbook_dir }}/answer"}
        - {command: "cat {{ playbook_dir }}/answer", register: read, failed_when: read.stdout != '42'}
    """
    run = churten.tasks(tasks, inventory, env={"CHURTEN_NO_AGENT": str(int(is_off))}).expect()
    assert run.output.count("CHURTEN_NO_AGENT" if is_off else "m68k") == 1
    assert not list(sshd.home.glob(".ansible/churten/agent*"))


def test_a_task_is_one_request(churten: Engine, sshd: Sshd) -> None:
    churten.write("greeting.j2", "Hello {{ inventory_hostname }}\n")
    tasks = """
        - copy: {content: text, dest: ~/copied}
        - template: {src: greeting.j2, dest: ~/rendered}
        - lineinfile: {path: ~/copied, line: more}
        - command: "true"
    """
    run = churten.tasks(tasks, sshd.inventory(), "-vvv").expect()
    requests = re.findall(r"^<remote> (?:EXEC native module|PUT|FETCH|MAKE)", run.stdout, re.MULTILINE)
    assert len(requests) == 4, run.stdout
