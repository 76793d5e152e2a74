"""Ansible starts every task afresh. Agents and warm Pythons live on, and must still see what earlier tasks changed.

With CASES_ENGINE=oracle, ansible-core runs these too.
"""

import pytest
from harness import FAILED, UNREACHABLE, Engine
from hosts import Host

EVALUATE = """
    import locale, os, platform, sys, uuid
    from ansible.module_utils.basic import AnsibleModule

    module = AnsibleModule({"expression": {}})
    module.exit_json(stdout=str(eval(module.params["expression"])))
"""

GERMAN = "environment: {LANG: de_DE.UTF-8}"
MAKE_GERMAN = "localedef -i de_DE -f UTF-8 de_DE.UTF-8"
NEW_HOME = "cp -a /home/deploy /home/new; touch /home/new/mark; rm -r /home/deploy; mv /home/new /home/deploy"

# A task that looks, a change that root makes, and what the task then prints.
CHANGES = {
    "PAM's umask": (
        "shell: umask",
        "echo 'session optional pam_umask.so umask=077' >> /etc/pam.d/common-session-noninteractive",
        "0077",
    ),
    "a file in a sudoers.d that is closed to the login user": (
        "shell: echo $PATH",
        "echo 'Defaults secure_path=/usr/bin' >> /etc/sudoers.d/deploy",
        "/usr/bin",
    ),
    "the profile under sudo -i": (
        "shell: echo $WORD, become_flags: -i",
        "echo export WORD=a > /etc/profile.d/a.sh",
        "a",
    ),
    "the profile under sudo su -": (
        "shell: echo $WORD, become_method: su, become_exe: sudo su -",
        "echo export WORD=a >> /root/.profile",
        "a",
    ),
    "the working directory": ("shell: ls, become: false", NEW_HOME, "mark"),
    "root's working directory": ("shell: ls", NEW_HOME, "mark"),
    "Python's working directory": ("evaluate: {expression: os.path.exists('mark')}", NEW_HOME, "True"),
    "the host's name": ("evaluate: {expression: platform.node()}", "hostname localhost", "localhost"),
    "a new locale": (f"shell: echo $LANG $LC_ALL, {GERMAN}", MAKE_GERMAN, "de_DE.UTF-8"),
    "a new locale in Python": (
        f"evaluate: {{expression: locale.setlocale(locale.LC_TIME)}}, {GERMAN}",
        MAKE_GERMAN,
        "de_DE.UTF-8",
    ),
    "a Python that comes first in PATH": (
        """evaluate: {expression: sys.prefix}, vars: {ansible_python_interpreter: python3},
           environment: {PATH: '/opt/own/bin:/usr/bin'}""",
        "python3 -m venv --without-pip /opt/own",
        "/opt/own",
    ),
    "temporary files that are removed": ("evaluate: {expression: 1 + 1}", "find /var/tmp -type f -delete", "2"),
    "a new /var/tmp": ("evaluate: {expression: 1 + 1}", "mount -t tmpfs tmpfs /var/tmp", "2"),
}

# The task's environment, and LANG, LC_ALL and LC_CTYPE as a command gets them.
LOCALES = {
    "{LANG: C}": "C,,C.UTF-8",
    "{LANG: C.UTF-8}": "C.UTF-8,,",
    "{LANG: C.utf8}": "C.utf8,,",
    "{LANG: xx_XX.UTF-8}": "C.utf8,C.utf8,C.UTF-8",
    "{LANG: C.UTF-8, LC_ALL: xx_XX}": "C.utf8,C.utf8,",
    "{LANG: C.UTF-8, LC_TIME: xx_XX}": "C.utf8,C.utf8,",
    "{LANG: C.UTF-8, LC_CTYPE: UTF-8}": "C.UTF-8,,C.UTF-8",
}


@pytest.mark.parametrize(("look", "change", "expected"), CHANGES.values(), ids=CHANGES)
def test_a_task_sees_the_change(engine: Engine, host: Host, look: str, change: str, expected: str) -> None:
    host.shell("chmod 750 /etc/sudoers.d")
    engine.write("library/evaluate.py", EVALUATE)
    tasks = f"""
        - {{{look}, loop: [1, 2, 3]}}
        - shell: "{change}"
        - {{{look}, register: seen}}
        - assert: {{that: "seen.stdout == '{expected}'", fail_msg: "{{{{ seen.stdout }}}}"}}
    """
    engine.tasks(tasks, host.inventory(), "-b", env={"ANSIBLE_PIPELINING": "1"}).expect()


def test_a_login_shell_is_started_for_each_task_and_item(engine: Engine, shared_host: Host) -> None:
    tasks = """
        - {shell: "echo $N; echo export N={{ item }} >> ~/.profile", loop: [1, 2, 3, 4, 5, 6], register: seen}
        - assert: {that: "seen.results | map(attribute='stdout') | join == '12345'"}
        - copy: {content: "{{ 'x' * 3000000 }}", dest: /root/streamed}
        - {command: sleep 0.5, async: 30, poll: 1}
    """
    engine.tasks(tasks, shared_host.inventory(ansible_become_flags="-Hi"), "-b").expect()


def test_a_locale_that_the_host_lacks_is_replaced(engine: Engine, shared_host: Host) -> None:
    tasks = "".join(
        f"""
        - {{shell: 'echo $LANG,$LC_ALL,$LC_CTYPE', environment: {given}, register: seen}}
        - {{setup: {{gather_subset: ['!all', '!min', env]}}, environment: {given}}}
        - assert:
            that: ["seen.stdout == '{expected}'", "ansible_facts.env.LANG == '{expected.split(",")[0]}'"]
            fail_msg: "{{{{ seen.stdout }}}}"
        """
        for given, expected in LOCALES.items()
    )
    engine.tasks(tasks, shared_host.inventory()).expect()


# `ssh_args`, a task that looks, a change that root makes, and what the task then prints.
LOGIN_CHANGES = {
    "the shell's start-up file": (None, "echo $MARK", "sed -i '1i export MARK=set' ~deploy/.bashrc", "set"),
    "a group, with no control master": ("-o ForwardAgent=no", "id -nG", "usermod -aG adm deploy", "deploy adm"),
    "a group, with one": (None, "id -nG", "usermod -aG adm deploy", "deploy"),
    "the environment": ("-o ControlMaster=no", "echo $MARK", "echo MARK=set >> /etc/environment", "set"),
}


@pytest.mark.parametrize(("options", "look", "change", "expected"), LOGIN_CHANGES.values(), ids=LOGIN_CHANGES)
def test_the_login_user_sees_what_a_new_ssh_would(
    engine: Engine, host: Host, options: str | None, look: str, change: str, expected: str
) -> None:
    tasks = f"""
        - shell: {look}
        - {{shell: "{change}", become: true}}
        - {{shell: {look}, register: seen, failed_when: "seen.stdout != '{expected}'"}}
    """
    engine.tasks(tasks, host.inventory(ansible_ssh_args=options)).expect()


# What the login user's start-up file holds, a change that root makes, and what `$MARK` then is.
START_UP_CHANGES = {
    "a file that it includes": ("[ -f ~/.env ] && . ~/.env", "echo export MARK=set > ~deploy/.env"),
    "a directory that it includes": (
        'for file in /opt/rc.d/*.sh; do source "$file"; done',
        "mkdir /opt/rc.d; echo export MARK=set > /opt/rc.d/a.sh",
    ),
    "a file that is named by a variable": ("D=/opt; . $D/env", "echo export MARK=set > /opt/env"),
    "what a program prints": ("export MARK=$(getent group set | cut -d: -f1)", "groupadd set"),
}


@pytest.mark.parametrize(("start_up", "change"), START_UP_CHANGES.values(), ids=START_UP_CHANGES)
def test_a_start_up_file_is_read_again(engine: Engine, shared_host: Host, start_up: str, change: str) -> None:
    shared_host.shell("cp ~deploy/.bashrc /root/bashrc; cat > ~deploy/.bashrc", stdin=start_up + "\n")
    tasks = f"""
        - ping:
        - {{shell: "{change}", become: true}}
        - {{shell: echo $MARK, register: seen, failed_when: "seen.stdout != 'set'"}}
    """
    try:
        engine.tasks(tasks, shared_host.inventory()).expect()
    finally:
        shared_host.shell("cat /root/bashrc > ~deploy/.bashrc")


def with_pam_rule(rule: str) -> str:
    return f"sed -i '1a {rule}' /etc/pam.d/sudo"


# How the host is prepared, and the command with which root then locks the login user out of sudo.
SUDO_LOCK_OUTS = {
    "a list that PAM names": (
        "touch /opt/denied; "
        + with_pam_rule("account required pam_listfile.so item=ruser sense=deny file=/opt/denied"),
        "echo deploy > /opt/denied",
    ),
    "a program that PAM runs": (
        "printf '#!/bin/sh\\ntest ! -e /opt/closed\\n' > /opt/gate; chmod +x /opt/gate; "
        + with_pam_rule("account required pam_exec.so /opt/gate"),
        "touch /opt/closed",
    ),
    "a file that PAM includes": (
        "echo account optional pam_permit.so > /etc/pam.d/site; " + with_pam_rule("@include site"),
        "echo account requisite pam_deny.so > /etc/pam.d/site",
    ),
    "a file that sudoers includes": (
        "mv /etc/sudoers.d/deploy /opt/rules; echo @include ../opt/rules >> /etc/sudoers",
        ": > /opt/rules",
    ),
    "the mode of a sudoers file": ("true", "chmod 666 /etc/sudoers.d/deploy"),
    "the login user's group": (
        "usermod -aG adm deploy; echo '%adm ALL=NOPASSWD:ALL' > /etc/sudoers.d/deploy",
        "groupmod -n former adm",
    ),
    "the host's name": ("echo 'deploy testhost=NOPASSWD:ALL' > /etc/sudoers.d/deploy", "hostname localhost"),
    "sudo's plugin": ("true", "rm /usr/libexec/sudo/sudoers.so"),
}


@pytest.mark.parametrize(("preparation", "command"), SUDO_LOCK_OUTS.values(), ids=SUDO_LOCK_OUTS)
def test_a_lock_out_from_sudo_fails_the_next_item(engine: Engine, host: Host, preparation: str, command: str) -> None:
    host.shell(preparation)
    tasks = f"""
        - shell: "{{{{ item }}}}"
          loop: ["true", "true", "{command}; touch /tmp/locked", "touch /tmp/too-late"]
    """
    engine.tasks(tasks, host.inventory(), "-b").expect(FAILED)
    assert host.shell("ls /tmp/locked /tmp/too-late", check=False) == "/tmp/locked"


# Tasks that empty a sudoers file without passing root's agent.
OTHER_WAYS = {
    "raw": "raw: ': > /etc/sudoers.d/deploy', become: true",
    "the login user": "command: sudo truncate -s0 /etc/sudoers.d/deploy",
    "another login": "command: truncate -s0 /etc/sudoers.d/deploy, vars: {ansible_user: root}",
}


@pytest.mark.parametrize("task", OTHER_WAYS.values(), ids=OTHER_WAYS)
def test_a_lock_out_by_another_way_is_noticed(engine: Engine, host: Host, task: str) -> None:
    host.shell("chmod 750 /etc/sudoers.d")
    tasks = f"""
        - {{ping: , become: true}}
        - {{{task}}}
        - {{ping: , become: true}}
    """
    run = engine.tasks(tasks, host.inventory()).expect(FAILED, "Missing sudo password")
    assert run.recap[host.name]["ok"] == 2


@pytest.mark.parametrize("command", ["touch /etc/nologin", "systemctl stop ssh", "chage -E 1 deploy"])
def test_without_a_control_master_a_lock_out_ends_the_login(engine: Engine, host: Host, command: str) -> None:
    tasks = f"- {{command: {command}, become: true}}\n- ping:"
    inventory = host.inventory(ansible_ssh_args="-o ControlPersist=60 -o 'ControlPath none'")
    run = engine.tasks(tasks, inventory, env={"ANSIBLE_PIPELINING": "1"}).expect(UNREACHABLE)
    assert run.recap[host.name]["ok"] == 1


def test_a_login_ends_when_its_control_master_would(engine: Engine, host: Host) -> None:
    tasks = """
        - {command: usermod -aG adm deploy, become: true}
        - pause: {seconds: 3}
        - {command: id -nG, register: seen, failed_when: "'adm' not in seen.stdout"}
    """
    engine.tasks(tasks, host.inventory(ansible_ssh_args="-o ControlMaster=auto -o ControlPersist=1s")).expect()


def test_a_become_user_can_be_removed_through_another_login(engine: Engine, host: Host) -> None:
    host.shell("useradd brief")
    tasks = """
        - {ping: , become: true, become_user: brief}
        - {command: userdel brief, vars: {ansible_user: root}}
    """
    engine.tasks(tasks, host.inventory()).expect()


@pytest.mark.parametrize("user", ["root", "daemon"])
def test_a_time_limit_of_sudo_counts_for_each_item(engine: Engine, host: Host, user: str) -> None:
    host.shell("echo 'deploy ALL=(ALL) TIMEOUT=8 NOPASSWD:ALL' > /etc/sudoers.d/deploy")
    tasks = "- {command: sleep 3, loop: [1, 2, 3]}"
    engine.tasks(tasks, host.inventory(ansible_become_user=user), "-b").expect()


# What root does between two Python modules, and whether the same warm Python then serves.
INSTALLATIONS = {
    "settings rewritten": ("ldconfig; touch /etc/nsswitch.conf", True),
    "an unrelated package": ("touch /var/lib/dpkg/status", True),
    "a setting changed": ("echo '# new' >>/etc/nsswitch.conf", False),
    "a loaded module upgraded": ("touch /usr/lib/python3*/json/decoder.py /var/lib/dpkg/status", False),
    "a loaded library upgraded": ("touch /usr/lib/*/libz.so.1 /var/lib/dpkg/status", False),
}


@pytest.mark.parametrize(("change", "is_kept"), INSTALLATIONS.values(), ids=INSTALLATIONS)
def test_a_python_ends_only_if_what_it_read_has_changed(
    churten: Engine, shared_host: Host, change: str, is_kept: bool
) -> None:
    churten.write("library/evaluate.py", EVALUATE)
    tasks = f"""
        - {{evaluate: {{expression: os.getppid()}}, register: first}}
        - shell: "{change}"
        - {{evaluate: {{expression: os.getppid()}}, register: last}}
        - assert: {{that: "(first.stdout == last.stdout) == {is_kept}"}}
    """
    churten.tasks(tasks, shared_host.inventory(), "-b").expect()


def test_settings_that_are_rewritten_unchanged_keep_the_agents(churten: Engine, host: Host) -> None:
    tasks = """
        - {shell: echo $PPID, register: first}
        - shell: |
            for file in /etc/sudoers.d/deploy /etc/pam.d/common-account /etc/shadow /home/deploy/.bashrc; do
              cp -p $file /etc/copy && mv /etc/copy $file
            done
        - {ping: , become: false}
        - {shell: echo $PPID, register: last, failed_when: last.stdout != first.stdout}
    """
    churten.tasks(tasks, host.inventory(), "-b").expect()


def test_builtin_modules_run_through_a_wrapper(engine: Engine, shared_host: Host) -> None:
    tasks = r"""
        - copy:
            dest: /opt/wrapper
            mode: "0755"
            content: |
              #!/bin/sh
              . /opt/word
              umask 027
              exec python3 "$@"
        - shell: echo export WORD=one > /opt/word
        - vars: {ansible_python_interpreter: /opt/wrapper}
          block:
            - {shell: "echo $WORD; echo export WORD=two > /opt/word", loop: [1, 2], register: words}
            - {copy: {content: text, dest: "/opt/made{{ item }}"}, loop: [1, 2, 3], register: copies}
            - {shell: echo $WORD, async: 60, poll: 1, register: job}
        - assert:
            that:
              - words.results | map(attribute='stdout') == ['one', 'two']
              - copies.results | map(attribute='mode') == ['0640'] * 3
              - job.stdout == 'two'
    """
    engine.tasks(
        tasks,
        shared_host.inventory(ansible_python_interpreter=None),
        "-b",
        env={"ANSIBLE_PYTHON_INTERPRETER": "/usr/bin/python3"},
    ).expect()


@pytest.mark.parametrize(
    ("interpreter", "is_native"),
    [
        ("/usr/bin/env python3", True),
        ("python3 -u", True),
        ("/opt/missing/bin/python3.12", True),
        ("/opt/missing/python-in-image", False),
        ("/usr/bin/env WORD=a python3", False),
        ("nice python3", False),
    ],
)
def test_only_a_plain_python_leaves_modules_native(
    churten: Engine, shared_host: Host, interpreter: str, is_native: bool
) -> None:
    inventory = shared_host.inventory(ansible_python_interpreter=interpreter)
    run = churten.tasks("- ping:", inventory, env={"CHURTEN_NATIVE_ONLY": "1"})
    assert (run.code, "is a wrapper" in run.output) == ((0, False) if is_native else (FAILED, True))
