"""Passwords, sudo and su, over SSH to a test host."""

import json
from collections.abc import Iterator

import pytest
from harness import FAILED, UNREACHABLE, Engine, wait_until
from hosts import Host

LOGIN_PASSWORD = "pat's $ecret"
WEB_PASSWORD = "web-päss"

# `pat` needs a password for sudo, `tty` a terminal too. `web` has no home and `site` has one that must stay empty.
ACCOUNTS = """
    for user in pat tty; do useradd -m -N $user; cp -r ~deploy/.ssh /home/$user; chown -R $user /home/$user; done
    mkdir -p /home/pat/.ansible /srv/site; chown pat /home/pat/.ansible; chmod 700 /home/*
    useradd -M web; useradd -d /srv/site site; chown site /srv/site
    printf 'pat,tty ALL=(ALL) ALL\\nDefaults:tty requiretty\\n' >/etc/sudoers.d/tests
    sed -i 's/pam_unix.so nullok/& nodelay/' /etc/pam.d/common-auth
    printf 'KexAlgorithms curve25519-sha256\\nCompression no\\n' >/etc/ssh/sshd_config.d/fast.conf; systemctl reload ssh
    chpasswd
"""


@pytest.fixture(scope="module")
def box(shared_host: Host) -> Iterator[Host]:
    shared_host.shell(ACCOUNTS, stdin=f"pat:{LOGIN_PASSWORD}\ntty:{LOGIN_PASSWORD}\nweb:{WEB_PASSWORD}\n")
    yield shared_host
    assert shared_host.shell("ls -A /srv/site; find /var/tmp /tmp /dev/shm -name 'churten*'") == ""


def variables(churten: Engine, **values: object) -> str:
    text = json.dumps({f"ansible_{name}": value for name, value in values.items()})
    return f"-e@{churten.write('variables.json', text)}"


def works_as(user: str) -> str:
    """A module, a raw command, and a file of every byte that is too large to go in one message."""
    return f"""
        - {{command: id -un, register: module, failed_when: module.stdout != '{user}'}}
        - {{raw: id -un, register: raw, failed_when: "raw.stdout_lines != ['{user}']"}}
        - {{copy: {{src: bytes, dest: /tmp/of-{user}}}, register: copied, failed_when: copied.owner != '{user}'}}
        - fetch: {{src: /tmp/of-{user}, dest: fetched, flat: true}}
        - file: {{path: /tmp/of-{user}, state: absent}}
    """


SU = {"become_method": "su", "become_user": "web", "become_password": WEB_PASSWORD}
SUDO = {"user": "pat", "become_password": LOGIN_PASSWORD}
WAYS: dict[str, tuple[str, dict[str, str]]] = {
    "sudo": ("root", {}),
    "sudo with a password": ("root", SUDO),
    "sudo with a password that it does not ask for": ("root", {"become_password": "unneeded"}),
    "sudo that reads the terminal, with a login shell": ("root", SUDO | {"become_flags": "-i"}),
    "sudo with requiretty": ("web", SUDO | {"user": "tty", "become_user": "web"}),
    "sudo to a user without a home": ("web", {"become_user": "web"}),
    "sudo to a user whose home is a web root": ("site", {"become_user": "site"}),
    "su": ("web", SU),
}


@pytest.mark.parametrize("way", WAYS)
def test_becoming(churten: Engine, box: Host, way: str) -> None:
    user, settings = WAYS[way]
    content = bytes(range(256)) * 8192
    (churten.directory / "bytes").write_bytes(content)
    run = churten.tasks(works_as(user), box.inventory(), "-bvvv", variables(churten, **settings)).expect()
    assert (churten.directory / "fetched").read_bytes() == content
    assert LOGIN_PASSWORD not in run.output and WEB_PASSWORD not in run.output


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"user": "pat"}, "Missing sudo password"),
        (SUDO | {"become_password": "mistaken"}, "Incorrect sudo password"),
        (SU | {"become_password": "mistaken"}, "Incorrect su password"),
        (SU | {"become_password": ""}, "Missing su password"),
        ({"become_user": "missing"}, "unknown user missing"),
    ],
)
def test_a_refusal_fails_the_task_and_spares_the_host(
    churten: Engine, box: Host, settings: dict[str, str], message: str
) -> None:
    tasks = f"""
        - {{ping: , become: true, register: module, ignore_errors: true}}
        - {{raw: id, become: true, register: raw, ignore_errors: true}}
        - ping:
        - assert: {{that: ["'{message}' in module.msg", "'{message}' in raw.msg"]}}
    """
    churten.tasks(tasks, box.inventory(), variables(churten, **settings)).expect()


def test_a_sudoers_rule_for_the_commands_of_ansible(churten: Engine, box: Host) -> None:
    box.shell("echo 'pat ALL=(site) NOPASSWD: /bin/sh -c echo BECOME-SUCCESS-*' >/etc/sudoers.d/zz-narrow")
    churten.tasks("- ping:\n- raw: id", box.inventory(ansible_user="pat"), "-b", "--become-user=site").expect()


def test_a_login_password(churten: Engine, box: Host) -> None:
    inventory = box.inventory(ansible_user="pat", ansible_ssh_private_key_file=None)
    churten.tasks("- ping:", inventory, variables(churten, password="mistaken")).expect(
        UNREACHABLE, "Permission denied"
    )
    password_file = churten.write("password", LOGIN_PASSWORD + "\n")
    churten.tasks("- ping:\n- raw: id", inventory, f"--connection-password-file={password_file}").expect()


def test_a_password_is_not_sent_to_an_unknown_host(churten: Engine, box: Host) -> None:
    inventory = box.inventory(
        ansible_user="pat", ansible_ssh_common_args="-F /dev/null -o UserKnownHostsFile=/dev/null"
    )
    run = churten.tasks("- ping:", inventory, variables(churten, password=LOGIN_PASSWORD))
    run.expect(FAILED, "whose key is unknown")


def test_no_process_shows_a_password(churten: Engine, box: Host) -> None:
    ssh = churten.write("ssh", '#!/bin/sh\n{ echo "$*"; env; } >>seen\nexec ssh "$@"\n', 0o755)
    inventory = box.inventory(ansible_user="pat", ansible_ssh_private_key_file=None, ansible_ssh_executable=ssh)
    tasks = "- shell: cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ >/tmp/seen; true\n- raw: id"
    passwords = variables(churten, password=LOGIN_PASSWORD, become_password=LOGIN_PASSWORD)
    churten.tasks(tasks, inventory, "-b", passwords).expect()
    on_host, on_controller = box.shell("tr -cd '[:print:]' </tmp/seen"), (churten.directory / "seen").read_text()
    assert "BECOME-SUCCESS" in on_host and "SSH_ASKPASS" in on_controller
    assert "$ecret" not in on_host + on_controller


def test_failed_when_judges_a_become_user_who_does_not_exist(engine: Engine, box: Host) -> None:
    tasks = """
        - {command: "true", become_user: missing, register: tried, failed_when: false}
        - assert: {that: [tried.rc == 1, "'unknown user' in tried.module_stderr"]}
    """
    engine.tasks(tasks, box.inventory(ansible_pipelining=True), "-b").expect()


def test_a_become_user_gets_new_groups_at_once_and_can_be_removed(churten: Engine, box: Host) -> None:
    tasks = """
        - command: useradd brief
        - {command: id -nG, become_user: brief, register: before}
        - {command: sudo usermod -aG adm brief, become: false}
        - {command: id -nG, become_user: brief, register: after}
        - command: userdel brief
        - command: useradd briefer
        - {ping: , become_user: briefer}
        - {command: sudo userdel briefer, become: false}
        - assert: {that: [before.stdout == 'brief', after.stdout == 'brief adm']}
    """
    churten.tasks(tasks, box.inventory(), "-b").expect()


def test_sudo_runs_once_however_many_tasks_there_are(churten: Engine, box: Host) -> None:
    tasks = """
        - {shell: echo $PPID, register: first}
        - shell: useradd other && userdel other
        - {shell: echo $PPID, register: last, failed_when: last.stdout != first.stdout}
    """
    churten.tasks(tasks, box.inventory(), "-b").expect()


@pytest.mark.parametrize("way", ["sudo", "sudo with requiretty"])
def test_the_logs_of_sudo_hold_no_content(churten: Engine, box: Host, way: str) -> None:
    user, settings = WAYS[way]
    box.shell("rm -rf /var/log/sudo-io; echo 'Defaults log_input, log_output, !compress_io' >/etc/sudoers.d/audit")
    tasks = f"""
        - copy: {{content: plum-orchard, dest: /tmp/key-of-{user}}}
        - {{command: cat /tmp/key-of-{user}, register: read, failed_when: read.stdout != 'plum-orchard'}}
    """
    try:
        churten.tasks(tasks, box.inventory(), "-b", variables(churten, **settings)).expect()
    finally:
        box.shell("rm /etc/sudoers.d/audit")
    wait_until(lambda: not box.shell("pgrep -x sudo", check=False), "sudo has written its logs")
    assert box.shell("grep -rl :ready /var/log/sudo-io")
    assert box.shell("grep -rl plum-orchard /var/log/sudo-io", check=False) == ""


def test_an_async_job_outlives_its_agent(churten: Engine, box: Host) -> None:
    tasks = """
        - {shell: "until [ -e /tmp/go ]; do sleep 0.05; done; id -un", async: 60, poll: 0, register: job}
        - meta: reset_connection
        - command: touch /tmp/go
        - async_status: {jid: "{{ job.ansible_job_id }}"}
          register: status
          until: status is finished
          retries: 300
          delay: 0.1
        - assert: {that: status.stdout == 'root'}
    """
    churten.tasks(tasks, box.inventory(), "-b", variables(churten, **SUDO | {"user": "tty"})).expect()
