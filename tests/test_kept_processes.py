"""Ansible starts every task afresh. Agents and warm Pythons live on, and must still see what earlier tasks changed.

With CASES_ENGINE=oracle, ansible-core runs these too.
"""

import pytest
from harness import Engine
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
