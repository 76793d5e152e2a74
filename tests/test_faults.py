"""What happens when the controller, the network or the host goes wrong."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pytest
from harness import FAILED, INTERRUPTED, UNREACHABLE, Engine, Sshd, wait_until
from harness.engine import Environment, Running
from harness.terminal import at_a_terminal
from hosts import Host

IMPATIENT = {"CHURTEN_SILENCE_SECONDS": "5"}
LEFTOVERS = "pgrep -a 'sleep|churten' || true; find /root /home /tmp /var/tmp -name 'churten-*'"


@pytest.fixture(scope="module")
def quick_host(shared_host: Host) -> Host:
    """Logins are quick, and do not depend on the home."""
    settings = "KexAlgorithms curve25519-sha256\nCompression no\nAuthorizedKeysFile /etc/ssh/keys/%u\n"
    shared_host.shell("install -D ~deploy/.ssh/authorized_keys /etc/ssh/keys/deploy")
    shared_host.shell("cat >/etc/ssh/sshd_config.d/tests.conf; systemctl reload ssh", stdin=settings)
    return shared_host


@pytest.fixture
def box(quick_host: Host) -> Iterator[Host]:
    """Whatever happens in a test, no process or temporary directory may be left."""
    yield quick_host
    with suppress(AssertionError):
        wait_until(lambda: not quick_host.shell(LEFTOVERS), "the host is clean")
    assert quick_host.shell(LEFTOVERS) == ""


# Both ignore SIGTERM. A script also has a temporary directory and a terminal.
STUBBORN = {"shell": "shell: echo $PPID >/tmp/agent; trap '' TERM; sleep 600", "script": "script: stubborn"}


def start_stubborn(churten: Engine, box: Host, action: str, others: str = "", env: Environment = None) -> Running:
    churten.write("stubborn", "#!/bin/sh\ntrap '' TERM\nsleep 600\n")
    tasks = f"""
        - {STUBBORN[action]}
          become: true
          when: inventory_hostname == '{box.name}'
        - ping:
    """
    running = churten.start_tasks(tasks, box.inventory() + others, env=env)
    wait_until(lambda: box.shell("pgrep -fx 'sleep 600'", check=False), "the command runs")
    return running


@pytest.mark.parametrize("action", STUBBORN)
def test_ctrl_c_ends_commands_and_prints_the_recap(churten: Engine, box: Host, action: str) -> None:
    running = start_stubborn(churten, box, action)
    running.signal(signal.SIGINT)
    run = running.finish().expect(INTERRUPTED, "PLAY RECAP")
    assert "UNREACHABLE" not in run.output


def test_ctrl_c_during_a_login_is_not_the_hosts_fault(churten: Engine) -> None:
    started = churten.directory / "started"
    with Sshd.serving(churten.directory / "sshd", f"ForceCommand touch {started}; cat >/dev/null") as sshd:
        running = churten.start_tasks("- ping:", sshd.inventory())
        wait_until(started.exists, "the login has begun")
        running.signal(signal.SIGINT)
        assert "UNREACHABLE" not in running.finish().expect(INTERRUPTED).output


def test_ctrl_c_reaches_every_host(churten: Engine, box: Host) -> None:
    hosts = box.inventory("one") + box.inventory("two", ansible_become=True) + "three ansible_connection=local\n"
    running = churten.start_tasks("- shell: echo $$ >~/pid; exec sleep 600", hosts)
    local = Path(churten.environment["HOME"], "pid")
    wait_until(lambda: box.shell("pgrep -cfx 'sleep 600'", check=False) == "2", "the remote commands run")
    wait_until(lambda: local.exists() and local.read_text(), "the local command runs")
    running.signal(signal.SIGINT)
    running.finish().expect(INTERRUPTED, "PLAY RECAP")
    program = Path("/proc", local.read_text().strip(), "exe")
    wait_until(lambda: not program.exists(), "the local command has ended")


def test_a_signal_to_the_controller_alone_ends_the_commands_of_lookups(churten: Engine) -> None:
    running = churten.start_tasks("""- debug: {msg: "{{ lookup('pipe', 'sleep 600 & echo $! >pid; wait') }}"}""")
    wait_until(lambda: "".join(path.read_text() for path in churten.directory.glob("pid")), "the lookup runs")
    os.kill(running.process.pid, signal.SIGINT)
    running.finish().expect(INTERRUPTED)
    program = Path("/proc", (churten.directory / "pid").read_text().strip(), "exe")
    wait_until(lambda: not program.exists(), "the command has ended")


@pytest.mark.parametrize("action", STUBBORN)
def test_hosts_clean_up_after_a_killed_controller(churten: Engine, box: Host, action: str) -> None:
    running = start_stubborn(churten, box, action)
    os.kill(running.process.pid, signal.SIGKILL)
    running.finish().expect(-signal.SIGKILL)


# How each fault is made, and undone. Sudo stops itself when its command stops.
SILENCES = {
    "frozen": ("kill -STOP $(cat /tmp/agent)", "kill -CONT $(ps -o pid=,ppid= $(cat /tmp/agent))"),
    "vanished": ("ip link set eth0 down", "ip link set eth0 up"),
}


@pytest.mark.parametrize("fault", SILENCES)
def test_a_silent_host_is_unreachable_and_the_others_go_on(churten: Engine, box: Host, fault: str) -> None:
    running = start_stubborn(churten, box, "shell", "other ansible_connection=local\n", IMPATIENT)
    make, undo = SILENCES[fault]
    try:
        box.shell(make)
        run = running.finish().expect(UNREACHABLE)
    finally:
        box.shell(undo)
    # `ssh` may be the first to notice.
    assert "stopped answering" in run.output or "connection to the host was lost" in run.output
    assert (run.recap[box.name]["unreachable"], run.recap["other"]["ok"]) == (1, 1)


def test_the_status_line_shows_a_silence_and_the_task_outlasts_it(churten: Engine, box: Host) -> None:
    tasks = "- shell: touch /tmp/begun; until [ -e /tmp/back ]; do sleep 0.1; done"
    with at_a_terminal(churten, churten.command_for(tasks, box.inventory()), env={"TERM": "xterm"}) as terminal:
        wait_until(lambda: box.shell("ls /tmp/begun", check=False), "the command runs")
        try:
            box.shell("ip link set eth0 down")
            terminal.wait_for_last_row(rf"no answer from {box.address} for \d+s")
        finally:
            box.shell("ip link set eth0 up; touch /tmp/back")


def test_a_quiet_command_is_not_a_silent_host(churten: Engine, box: Host) -> None:
    churten.tasks("- {command: sleep 6, become: true}", box.inventory(), env=IMPATIENT).expect()


@pytest.mark.parametrize("become", [False, True])
def test_a_request_to_a_killed_agent_is_not_sent_again(churten: Engine, box: Host, become: bool) -> None:
    tasks = f"""
        - shell: echo once >>/tmp/runs-{become}; kill -KILL $PPID
          ignore_unreachable: true
          register: lost
        - {{command: cat /tmp/runs-{become}, register: runs}}
        - assert: {{that: [lost is unreachable, runs.stdout == 'once']}}
    """
    churten.tasks(tasks, box.inventory(ansible_become=become)).expect()


def test_an_agent_killed_between_tasks_is_replaced(churten: Engine, box: Host) -> None:
    tasks = """
        - {ping: , become: true}
        - {shell: echo $PPID, register: agent}
        - raw: kill -KILL {{ agent.stdout }}; while pgrep churten-agent; do sleep 0.05; done
        - {ping: , become: true}
    """
    churten.tasks(tasks, box.inventory()).expect()


def test_a_daemon_that_a_task_starts_lives_on(churten: Engine, box: Host) -> None:
    churten.tasks("- shell: nohup sleep 600 >/dev/null 2>&1 & echo $! >/tmp/daemon", box.inventory(), "-b").expect()
    wait_until(lambda: not box.shell("pgrep churten", check=False), "the agents have ended")
    box.shell("kill $(cat /tmp/daemon)")


@pytest.mark.parametrize("mount", ["noexec", "ro", "size=64k"])
def test_a_home_that_cannot_hold_the_agent(churten: Engine, box: Host, mount: str) -> None:
    box.shell(f"mount -t tmpfs -o mode=755,uid=$(id -u deploy),{mount} home /home/deploy")
    churten.write("script", "#!/bin/sh\necho ran\n")
    try:
        tasks = "- ping:\n- {ping: , become: true}\n- script: {cmd: script, executable: /bin/sh}"
        churten.tasks(tasks, box.inventory(), env={"CHURTEN_NATIVE_ONLY": "1"}).expect()
    finally:
        box.shell("umount -l /home/deploy")


def test_a_full_disk_fails_the_upload(churten: Engine, box: Host) -> None:
    box.shell("mkdir -p /small; mount -t tmpfs -o size=1m small /small; echo old >/tmp/kept")
    (churten.directory / "large").write_bytes(bytes(20 << 20))
    inventory = box.inventory(ansible_remote_tmp="/small")
    churten.tasks("- copy: {src: large, dest: /tmp/kept}", inventory, "-b").expect(FAILED, "No space left on device")
    assert box.shell("cat /tmp/kept; ls -A /small") == "old"


@pytest.mark.parametrize("damage", ["truncated", "one byte changed"])
def test_a_damaged_agent_is_replaced(churten: Engine, sshd: Sshd, damage: str) -> None:
    churten.tasks("- ping:", sshd.inventory()).expect()
    (agent,) = (sshd.home / ".ansible/churten").iterdir()
    whole = agent.read_bytes()
    agent.unlink()
    agent.write_bytes(whole[:5000] if damage == "truncated" else whole[:-1] + bytes([whole[-1] ^ 1]))
    agent.chmod(0o700)
    churten.tasks("- ping:", sshd.inventory()).expect()
    assert agent.read_bytes() == whole


def test_an_agent_that_another_user_put_in_the_cache_is_not_run(churten: Engine, box: Host) -> None:
    churten.tasks("- ping:", box.inventory()).expect()
    wait_until(lambda: not box.shell("pgrep churten", check=False), "the agent has ended")
    box.shell("cd ~deploy/.ansible/churten; chown nobody agent-*; chmod 777 . agent-*")
    churten.tasks("- ping:", box.inventory()).expect()
    assert box.shell("cd ~deploy/.ansible/churten; stat -c '%U %a' . agent-*") == "deploy 700\ndeploy 755"


@pytest.mark.parametrize("user", ["deploy", "root", "daemon"])
def test_another_user_can_neither_read_secrets_nor_change_the_agent(churten: Engine, box: Host, user: str) -> None:
    churten.write("script", "#!/bin/sh\n# plum-orchard\nsleep 600\n")
    tasks = """
        - copy: {content: plum-orchard, dest: "/tmp/private-{{ ansible_become_user }}", mode: "0600"}
        - script: script
    """
    running = churten.start_tasks(tasks, box.inventory(ansible_become_user=user), "-b")
    wait_until(lambda: box.shell("pgrep -fx 'sleep 600'", check=False), "the script runs")
    places = "/tmp /var/tmp /dev/shm /home /root"
    look = f"""
        grep -rls 'plum-[o]rchard' {places} /proc/[0-9]*/cmdline /proc/[0-9]*/environ
        find {places} -path '*churten*' -writable
    """
    seen = {who: box.shell(f"runuser -u {who} sh", stdin=look, check=False) for who in ("root", "nobody")}
    running.signal(signal.SIGINT)
    running.finish().expect(INTERRUPTED)
    assert "script" in seen["root"] and "agent-" in seen["root"]
    assert seen["nobody"] == ""


def test_a_noisy_login(churten: Engine) -> None:
    noise = r"""printf 'Welcome\n\340\377\0no newline'; echo warning >&2; eval "$SSH_ORIGINAL_COMMAND" """
    banner = churten.write("banner", "Authorised use only\n")
    with Sshd.serving(churten.directory / "sshd", f"ForceCommand {noise}", f"Banner {banner}") as sshd:
        tasks = "- {command: echo clean, register: said, failed_when: said.stdout != 'clean' or said.stderr != ''}"
        churten.tasks(tasks, sshd.inventory()).expect()


def test_output_of_a_background_job_does_not_damage_results(churten: Engine) -> None:
    chatter = "(while kill -0 $$; do echo A new release is out.; sleep 0.002; done 2>/dev/null) &"
    with Sshd.serving(churten.directory / "sshd", f'ForceCommand {chatter} eval "$SSH_ORIGINAL_COMMAND"') as sshd:
        tasks = "- {command: seq 500000, register: said, failed_when: \"said.stdout_lines | map('int') | sum != 125000250000\"}"
        churten.tasks(tasks, sshd.inventory()).expect()


@pytest.mark.parametrize(("login", "message"), [("echo Go away; exit 1", "Go away"), ("yes", "more than 1 MiB")])
def test_a_login_that_gives_no_shell(churten: Engine, login: str, message: str) -> None:
    with Sshd.serving(churten.directory / "sshd", f"ForceCommand {login}") as sshd:
        run = churten.tasks("- ping:", sshd.inventory()).expect(UNREACHABLE, message)
    assert len(run.output) < 20_000


def test_two_runs_at_once_on_a_new_host(churten: Engine, sshd: Sshd) -> None:
    meet = "- shell: touch ~/{{ me }}; until [ -e ~/one -a -e ~/two ]; do sleep 0.05; done"
    first = churten.start_tasks(meet, sshd.inventory(), "-e", "me=one")
    churten.playbook("-i", "inventory", "play.yml", "-e", "me=two").expect()
    first.finish().expect()
    assert len(list((sshd.home / ".ansible/churten").iterdir())) == 1


def test_a_closed_stdout_does_not_stop_the_run_halfway(churten: Engine) -> None:
    churten.tasks("- command: echo {{ item }}\n  loop: [1, 2, 3]\n- command: touch done").expect()
    (churten.directory / "done").unlink()
    reader, writer = os.pipe()
    os.close(reader)
    argv = [*churten.playbook_command, "-i", "inventory", "play.yml"]
    done = subprocess.run(
        argv, cwd=churten.directory, env=churten.environment, stdout=writer, stderr=subprocess.PIPE, check=False
    )
    os.close(writer)
    assert (done.returncode, done.stderr, (churten.directory / "done").exists()) == (0, b"", True)
