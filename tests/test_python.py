"""The bridge to Python, where a case of `cases/python` cannot show it: settings, output, hosts and releases."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from harness import CASES, LOCALHOST, Engine, run_case
from hosts import Host

ECHO = """
    import getpass
    from ansible.module_utils.basic import AnsibleModule

    module = AnsibleModule({"given": {}, "token": {"no_log": True}})
    module.exit_json(given=module.params["given"], token=module.params["token"], user=getpass.getuser())
"""


@pytest.fixture(scope="session")
def oldest_python() -> Path:
    """Python 3.11 with the oldest ansible-core that is supported. OLDEST_CORE names a venv that has both."""
    venv = Path(os.getenv("OLDEST_CORE") or Path(sys.prefix, "oldest-core"))
    if not (venv / "bin/ansible").exists():
        python = shutil.which("python3.11", path=f"/usr/bin:{os.environ['PATH']}") or pytest.skip("needs Python 3.11")
        subprocess.run([python, "-m", "venv", "--without-pip", venv], check=True)
        install = ["install", "--quiet", "ansible-core==2.19.*", "cryptography<47"]
        subprocess.run([sys.executable, "-m", "pip", "--python", venv / "bin/python", *install], check=True)
    return venv / "bin/python"


@pytest.fixture(params=["newest", "oldest"])
def either(request: pytest.FixtureRequest, churten: Engine) -> Engine:
    """churten with each end of the range of ansible-core releases."""
    if request.param == "newest":
        return churten
    python = str(request.getfixturevalue("oldest_python"))
    return replace(churten, environment={**churten.environment, "CHURTEN_PYTHON": python})


@pytest.mark.parametrize("case", sorted(CASES.glob("python/*")), ids=lambda case: case.name)
def test_case_with_the_oldest_release(case: Path, churten: Engine, oldest_python: Path) -> None:
    run_case(churten, case, {"CHURTEN_PYTHON": str(oldest_python), "ANSIBLE_PYTHON_INTERPRETER": str(oldest_python)})


@pytest.mark.parametrize("name", ["module-calls-are-like-fresh-processes", "action-builds-on-builtin-ones"])
def test_case_without_an_agent(name: str, churten: Engine) -> None:
    run_case(churten, CASES / "python" / name, {"CHURTEN_NO_AGENT": "1"})


def test_missing_library_error_says_how_to_mend_it(churten: Engine) -> None:
    churten.write("library/echo.py", ECHO)
    run = churten.tasks("- echo:", env={"CHURTEN_PYTHON": "/no/such/python"})
    run.expect(1, "/no/such/python cannot be started", "pip install 'ansible-core")


NO_PYTHON = {"CHURTEN_PYTHON": "/no/such/python"}
CHANGE = "{copy: {dest: changed, content: x}, notify: Restart}"


def write_plugins(churten: Engine) -> None:
    churten.write("library/echo.py", ECHO)
    churten.write("library/program", "#!/bin/sh\necho {}\n")
    churten.write("filter_plugins/ours.py", 'class FilterModule:\n def filters(self):\n  return {"ours": list}\n')
    churten.write("test_plugins/ours.py", 'class TestModule:\n def tests(self):\n  return {"ours": bool}\n')
    for kind in ("lookup", "action", "connection", "become"):
        churten.write(f"{kind}_plugins/ours.py", "")
    churten.write("roles/inner/tasks/main.yml", "- echo:")
    churten.write("ours.j2", "{{ 'a' | ours }}")


def play_around(churten: Engine, task: str = "ping:", handler: str = "ping:", later: str = "") -> None:
    write_plugins(churten)
    play = "- hosts: all\n  gather_facts: false\n  vars: {lazy: \"{{ 'a' | ours }}\"}\n"
    lists = f"  tasks: [{CHANGE}, {{{task} }}]\n  handlers: [{{name: Restart, {handler} }}]\n"
    churten.write("play.yml", play + lists + later)
    churten.write("hosts", LOCALHOST)


@pytest.mark.parametrize(
    "parts",
    [
        {"task": "echo:"},
        {"task": "ours:"},
        {"task": "subversion: {repo: site, dest: site}"},
        {"task": "debug: {msg: '{{ lazy }}'}"},
        {"task": "debug: , when: 1 is ours"},
        {"task": "debug: , with_ours: [1]"},
        {"task": "debug: {msg: '{{ lookup(\"ours\") }}'}"},
        {"task": "template: {src: ours.j2, dest: out}"},
        {"task": "include_role: {name: inner}"},
        {"task": "ping: , become: true, become_method: ours, become_user: nobody"},
        {"task": "ping: , vars: {ansible_connection: ours}, connection: ours"},
        {"handler": "echo:"},
        {"later": "- {hosts: all, roles: [inner]}"},
    ],
    ids=str,
)
def test_missing_library_is_found_before_the_first_change(parts: dict[str, str], churten: Engine) -> None:
    play_around(churten, **parts)
    churten.run("playbook", "-i", "hosts", "play.yml", env=NO_PYTHON).expect(1, "needs ansible-core's library")
    assert not (churten.directory / "changed").exists()
    churten.run("check", "-i", "hosts", "play.yml", env=NO_PYTHON).expect(0, "ansible-core's library was not found")


@pytest.mark.parametrize(
    ("parts", "is_warned_of"),
    [
        ({"task": "program:"}, False),
        ({"task": "echo: , tags: never"}, False),
        ({"later": "- {hosts: nobody, roles: [inner]}"}, False),
        ({"task": "echo: , when: false"}, True),
        ({"task": "echo: , loop: '{{ [] }}'"}, True),
        ({"task": "echo: , ignore_errors: true"}, True),
        ({"task": "block: [echo: ], rescue: [ping: ]"}, True),
        ({"task": "debug: {msg: '{{ lazy if false else 1 }}'}"}, True),
        ({"task": "block: [meta: end_play, echo: ]"}, True),
        ({"task": "block: [set_fact: {lazy: 1}, debug: {var: lazy}]"}, True),
    ],
    ids=str,
)
def test_run_that_can_do_without_the_library(parts: dict[str, str], is_warned_of: bool, churten: Engine) -> None:
    play_around(churten, **parts)
    run = churten.run("playbook", "-i", "hosts", "play.yml", env=NO_PYTHON).expect(0)
    assert ("the run goes on" in run.output) == is_warned_of


@pytest.mark.parametrize(
    "task",
    [
        "{ping: , vars: {ansible_connection: ours}}",
        "{ping: , become: true, become_method: ours, become_user: nobody}",
        "debug: {msg: \"{{ lookup('password', 'secret encrypt=pbkdf2_sha256') }}\"}",
    ],
)
def test_native_only_refuses_builtins_that_would_run_in_python(task: str, churten: Engine) -> None:
    write_plugins(churten)
    churten.tasks(f"- {task}", env={"CHURTEN_NATIVE_ONLY": "1"}).expect(2, "unset CHURTEN_NATIVE_ONLY")


def write_callback(churten: Engine, method: str, body: str) -> None:
    source = f"""
        import os, sys
        from ansible.plugins.callback import CallbackBase

        class CallbackModule(CallbackBase):
            CALLBACK_VERSION = 2.0

            def {method}(self, subject, **_):
                {body}
    """
    churten.write("callback_plugins/ours.py", source)


@pytest.mark.parametrize(
    ("method", "body", "code", "reason"),
    [
        ("v2_playbook_on_play_start", "sys.exit(3)", 3, "has ended the run"),
        ("v2_playbook_on_task_start", "os._exit(0)", 1, "the callbacks has ended"),
        ("v2_playbook_on_task_start", "subject.no_log = True", 1, "`no_log` of a task"),
        ("v2_playbook_on_play_start", "subject.vars['dry'] = True", 1, "`vars` of a play"),
    ],
)
def test_callback_that_stops_or_alters_a_run(method: str, body: str, code: int, reason: str, churten: Engine) -> None:
    write_callback(churten, method, body)
    churten.tasks("- copy: {dest: changed, content: x}").expect(code, reason)
    assert not (churten.directory / "changed").exists()


def test_environment_that_a_callback_sets_later_reaches_a_kept_agent(churten: Engine) -> None:
    write_callback(churten, "v2_playbook_on_task_start", "os.environ['TASK'] = subject.name; os.umask(0o027)")
    tasks = """
        - {name: one, shell: echo $TASK, register: one}
        - {name: two, shell: echo $TASK $(umask), register: two}
        - assert: {that: [one.stdout == 'one', two.stdout == 'two 0027']}
    """
    churten.tasks(tasks).expect(0)


def test_environment_that_a_callback_sets_reaches_ssh(churten: Engine) -> None:
    ssh = churten.write("ssh", f'#!/bin/sh\necho "$TICKET" >{churten.directory}/seen\nexit 255\n', 0o755)
    body = f"os.environ.update(TICKET='granted', ANSIBLE_SSH_EXECUTABLE='{ssh}')"
    write_callback(churten, "v2_playbook_on_start", body)
    decoy = churten.write("bin/ssh", "#!/bin/sh\nexit 255\n", 0o755)
    churten.tasks("- ping:", "web\n", env={"PATH": f"{decoy.parent}:{os.environ['PATH']}"}).expect(4)
    assert (churten.directory / "seen").read_text() == "granted\n"


@pytest.mark.parametrize(
    "obstacle",
    [
        "mount -t tmpfs -o size=64k tmpfs $place; cat /dev/zero >$place/filler || true",
        "mount -t tmpfs -o ro tmpfs $place",
        "install -d -o nobody $place/churten-python-0",
    ],
    ids=["full", "read-only", "taken"],
)
def test_module_runs_where_its_code_cannot_be_kept(obstacle: str, churten: Engine, host: Host) -> None:
    churten.write("library/echo.py", ECHO)
    host.shell(f"for place in /var/tmp /tmp; do {obstacle}; done")
    churten.tasks("- {echo: , become: true}\n- {echo: , become: true}", host.inventory()).expect(0)


def test_native_run_starts_no_python(churten: Engine) -> None:
    tripwire = churten.write("python", f"#!/bin/sh\ntouch {churten.directory}/started\n", 0o755)
    churten.write("filter_plugins/ours.py", 'class FilterModule:\n def filters(self):\n  return {"ours": list}\n')
    churten.write("callback_plugins/ours.py", "class CallbackModule:\n    CALLBACK_NEEDS_ENABLED = True\n")
    settings = {"CHURTEN_PYTHON": tripwire, "ANSIBLE_PYTHON_INTERPRETER": "/missing/python3"}
    churten.tasks("- command: echo {{ 'ab' | list | first | upper }}", env=settings).expect(0)
    assert not (churten.directory / "started").exists()


def test_a_shim_as_the_controllers_python_is_no_wrapper(churten: Engine) -> None:
    shim = churten.write("python3", "#!/bin/sh\nexit 1\n", 0o755)
    settings = {"CHURTEN_PYTHON": shim, "CHURTEN_NATIVE_ONLY": "1"}
    for module, arguments in ("stat", "path=/"), ("copy", "dest=made content=x"):
        churten.run("adhoc", "localhost", "-m", module, "-a", arguments, env=settings).expect(0)


def test_untyped_parameter_can_become_text_again(churten: Engine) -> None:
    churten.write("library/echo.py", ECHO)
    run = churten.tasks("- echo: {given: [1]}", LOCALHOST, "-v", env={"CHURTEN_STRINGIFY_UNTYPED": "1"})
    run.expect(0, '"given": "[1]"')


def test_changed_module_is_not_taken_from_the_cache(churten: Engine) -> None:
    for word in ("before", "after"):
        churten.write("library/echo.py", ECHO.replace("user=", f"word='{word}', user="))
        churten.tasks("- echo:", LOCALHOST, "-v").expect(0, f'"word": "{word}"')


@pytest.mark.parametrize("is_shown", [True, False])
def test_plugin_can_hide_the_source_of_its_error(churten: Engine, is_shown: bool) -> None:
    plugin = f"""
        from ansible.errors import AnsibleError
        from ansible.utils.display import Display

        def refuse(value):
            Display().warning("about to refuse")
            try:
                raise AnsibleError("refused", show_content={is_shown})
            except AnsibleError:
                raise ValueError("no good")

        class FilterModule:
            def filters(self):
                return {{"refuse": refuse}}
    """
    churten.write("filter_plugins/refuse.py", plugin)
    run = churten.tasks("- debug: {msg: \"{{ 'hunter2' | refuse }}\"}").expect(2, "no good", "play.yml:4:")
    assert ("hunter2" in run.output) == is_shown


def test_secret_of_a_module_is_masked_in_what_a_plugin_prints(churten: Engine) -> None:
    churten.write("library/echo.py", ECHO)
    loud = 'class FilterModule:\n def filters(self):\n  return {"loud": lambda text: print("said", text) or len(text)}'
    churten.write("filter_plugins/loud.py", loud)
    tasks = """
        - {echo: {token: open-sesame}, register: echoed}
        - assert: {that: echoed.token | loud == 11}
    """
    assert "open-sesame" not in churten.tasks(tasks, LOCALHOST, "-v").expect(0, "said $REDACTED$").output


def test_inventory_and_vars_plugins(either: Engine) -> None:
    either.write(
        "inventory_plugins/twins.py",
        """
        from ansible.plugins.inventory import BaseInventoryPlugin

        class InventoryModule(BaseInventoryPlugin):
            def parse(self, inventory, loader, path, cache=True):
                for name in list(inventory.hosts):
                    inventory.add_host(f"{name}-twin", inventory.add_group("twins"))
                    inventory.set_variable(f"{name}-twin", "port", inventory.hosts[name].vars["port"] + 1)
        """,
    )
    either.write(
        "vars_plugins/sizes.py",
        """
        from ansible.plugins.vars import BaseVarsPlugin

        class VarsModule(BaseVarsPlugin):
            def get_vars(self, loader, path, entities):
                return {"size": len(entities[0].name)}
        """,
    )
    either.write("group_vars/twins.yml", "colour: red")
    sources = ("-i", either.write("first.ini", "web port=80"), "-i", either.write("second.yml", "plugin: twins"))
    listing = json.loads(either.run("inventory", *sources, "--playbook-dir", ".", "--list").expect(0).stdout)
    assert listing["twins"]["hosts"] == ["web-twin"]
    assert listing["_meta"]["hostvars"]["web-twin"] == {"port": 81, "size": 8, "colour": "red"}


def test_cache_plugin_keeps_facts_between_runs(either: Engine) -> None:
    either.write(
        "cache_plugins/shelf.py",
        """
        from ansible.plugins.cache.jsonfile import DOCUMENTATION as JSONFILE, CacheModule as JsonFile

        DOCUMENTATION = JSONFILE.replace("name: jsonfile", "name: shelf")

        class CacheModule(JsonFile):
            pass
        """,
    )
    settings = {"ANSIBLE_CACHE_PLUGIN": "shelf", "ANSIBLE_CACHE_PLUGIN_CONNECTION": str(either.directory / "facts")}
    either.tasks("- set_fact: {ports: [80], cacheable: true}", env=settings).expect(0)
    either.tasks("- assert: {that: 'ansible_facts.ports == [80]'}", env=settings).expect(0)


def test_callback_hears_events_in_order(either: Engine) -> None:
    either.write(
        "callback_plugins/diary.py",
        """
        from ansible.plugins.callback.default import CallbackModule as Default

        class CallbackModule(Default):
            CALLBACK_TYPE = "stdout"

            def set_options(self, *args, **kwargs):
                self._plugin_options = {"show_task_path_on_failure": False, "check_mode_markers": False}

            def v2_runner_on_start(self, host, task):
                self._display.display(f"start {host} {task.action}")

            def v2_runner_on_ok(self, result):
                self._display.display(f"done {result.task.get_name()} {result.result['msg']!r}")

            def v2_playbook_on_task_start(self, task, is_conditional):
                pass

            def v2_playbook_on_stats(self, stats):
                self._display.display(f"total {stats.summarize('localhost')['ok']}")
        """,
    )
    run = either.tasks("- {name: Greet, debug: {msg: [1]}}", env={"ANSIBLE_STDOUT_CALLBACK": "diary"}).expect(0)
    assert run.stdout.splitlines()[-3:] == ["start localhost debug", "done Greet [1]", "total 1"]


def test_connection_and_become_plugins(either: Engine) -> None:
    either.write(
        "connection_plugins/marking.py",
        """
        from ansible.plugins.connection.local import Connection as Local

        DOCUMENTATION = "{name: marking, extends_documentation_fragment: [connection_pipelining]}"

        class Connection(Local):
            def exec_command(self, cmd, in_data=None, sudoable=True):
                return super().exec_command(f"export VIA=connection; {cmd}", in_data, sudoable=False)
        """,
    )
    either.write(
        "become_plugins/pretend.py",
        """
        from ansible.plugins.become import BecomeBase

        DOCUMENTATION = "{name: pretend, options: {become_user: {default: toor}}}"

        class BecomeModule(BecomeBase):
            name = "pretend"

            def build_become_command(self, cmd, shell):
                return f"export AS={self.get_option('become_user')}; {cmd}"
        """,
    )
    tasks = """
        - {shell: echo $VIA $AS, register: said, become: true, become_method: pretend, become_user: toor}
        - {copy: {content: "{{ said.stdout }}", dest: copied}}
    """
    either.tasks(tasks, "localhost ansible_connection=marking\n").expect(0)
    assert (either.directory / "copied").read_text() == "connection toor"


@pytest.mark.parametrize("settings", [{}, {"CHURTEN_NO_AGENT": "1"}], ids=["agent", "no agent"])
def test_unprivileged_user_without_a_home(settings: dict[str, str], churten: Engine, shared_host: Host) -> None:
    churten.write("library/echo.py", ECHO)
    tasks = """
        - {echo: {}, become: true, become_user: nobody, register: echoed}
        - assert: {that: ["echoed.user == 'nobody'", "echoed.ansible_facts.discovered_interpreter_python is abs"]}
    """
    churten.tasks(tasks, shared_host.inventory(ansible_python_interpreter="auto_silent"), env=settings).expect(0)
    assert shared_host.shell("stat -c '%U %a' /var/tmp/churten-python-65534") == "nobody 700"


def test_builtin_modules_without_an_agent(churten: Engine) -> None:
    churten.write("greeting.j2", "hello {{ said.stdout }}")
    tasks = """
        - {shell: echo world | tr w W, register: said}
        - template: {src: greeting.j2, dest: greeting}
    """
    churten.tasks(tasks, LOCALHOST, "-v", env={"CHURTEN_NO_AGENT": "1"}).expect(0, "ansible-core's Python module")
    assert (churten.directory / "greeting").read_text() == "hello World"
