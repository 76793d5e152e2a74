"""`--journal` and `--resume`."""

import base64
import hashlib
import json
import os
import random
import re
import signal
import stat
import tarfile
import time
from pathlib import Path

import pytest
from harness import wait_until

VERSION_1 = Path(__file__).with_name("journal-version-1")
TWO_HOSTS = "a ansible_connection=local\nb ansible_connection=local\n"
PLAY = """
    - hosts: all
      gather_facts: false
      tasks:
        - shell: echo first >> {{ inventory_hostname }}.log; echo 20
          register: probe
          notify: finish
        - set_fact: {ports: {80: "{{ probe.stdout | int }}"}, day: 2031-04-09}
        - command: test -e mended
          when: inventory_hostname == 'b'
        - shell: echo {{ ports[80] + 1 }} {{ day.year }} >> {{ inventory_hostname }}.log
      handlers:
        - name: finish
          shell: echo handler >> {{ inventory_hostname }}.log
"""


def log(churten, host):
    path = churten.directory / f"{host}.log"
    return path.read_text().splitlines() if path.exists() else []


def run(churten, *flags):
    return churten.playbook("-i", churten.write("inventory", TWO_HOSTS), "play.yml", *flags)


def write_play(churten, tasks, hosts="a", keywords=""):
    """`tasks` is YAML's flow form without the brackets. NOTE(text) stands for a command that adds to the host's log."""
    tasks = re.sub(r"NOTE\((.*?)\)", r'shell: "echo \1 >> {{ inventory_hostname }}.log"', tasks)
    handlers = '[{name: restart, shell: "echo restart >> {{ inventory_hostname }}.log"}]'
    play = f"hosts: '{hosts}', gather_facts: false, vars_files: [vars.yml], handlers: {handlers}, {keywords}"
    churten.write("play.yml", f"[{{{play} tasks: [{tasks}]}}]")
    if not (churten.directory / "vars.yml").exists():
        churten.write("vars.yml", "{value: old, names: [x], wanted: false}")


def replace(churten, name, old, new):
    path = churten.directory / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def fail_first(churten, *flags):
    return run(churten, "--journal", "run.journal", *flags).expect(2)


def mend_and_resume(churten, *flags):
    churten.write("mended", "")
    return run(churten, "--resume", "run.journal", *flags)


GATE = "{command: test -e mended}"
GATE_OF_B = "{command: test -e mended, when: inventory_hostname == 'b'}"


def test_each_host_goes_on_where_it_failed(churten):
    churten.write("play.yml", PLAY)
    run(churten, "--journal", "run.journal").expect(2)
    assert stat.S_IMODE((churten.directory / "run.journal").stat().st_mode) == 0o600
    churten.write("mended", "")
    for _ in range(2):
        run(churten, "--resume", "run.journal").expect(0)
        assert log(churten, "a") == log(churten, "b") == ["first", "21 2031", "handler"]


def test_a_host_runs_on_from_a_task_that_has_changed(churten):
    churten.write("play.yml", PLAY)
    churten.write("mended", "")
    run(churten, "--journal", "run.journal").expect(0)
    churten.write("play.yml", "\n    # A comment moves every task." + PLAY.replace("2031", "2032"))
    run(churten, "--resume", "run.journal").expect(0)
    assert log(churten, "a") == ["first", "21 2031", "handler", "21 2032", "handler"]


def test_a_rescue_that_failed_gives_way_to_its_whole_block(churten):
    churten.write(
        "play.yml",
        """
        - hosts: a
          gather_facts: false
          tasks:
            - block:
                - shell: echo before >> a.log
                - command: test -e mended
              rescue:
                - shell: echo cleaned >> a.log
                - fail:
              always:
                - shell: echo always >> a.log
        """,
    )
    run(churten, "--journal", "run.journal").expect(2)
    churten.write("mended", "")
    run(churten, "--resume", "run.journal").expect(0)
    assert log(churten, "a") == ["before", "cleaned", "always", "before", "always"]


def test_secrets_come_back_but_are_not_in_clear(churten):
    churten.write(
        "play.yml",
        """
        - hosts: a
          gather_facts: false
          tasks:
            - {command: echo plum-orchard, register: hidden, no_log: true}
            - set_fact: {token: "{{ 'pear-tree' | register_secret }}"}
            - command: test -e mended
            - assert: {that: "hidden.stdout | length == 12"}
            - debug: {var: token}
        """,
    )
    run(churten, "--journal", "run.journal").expect(2)
    written = (churten.directory / "run.journal").read_text()
    assert "plum-orchard" not in written and "pear-tree" not in written
    churten.write("mended", "")
    assert "pear-tree" not in run(churten, "--resume", "run.journal").expect(0, "$REDACTED$").output


@pytest.mark.parametrize(
    ("contents", "flag", "cause"),
    [
        ("- hosts: all\n", "--resume", "it is not a journal"),
        ("- hosts: all\n", "--journal", "it is some other file"),
        ('{"format": "churten-journal", "version": 3}\n', "--resume", "a newer churten wrote it"),
        ('{"format": "churten-journal", "version": 1}\n{"ho\n', "--resume", "other:2: the line is damaged"),
    ],
)
def test_another_file_is_refused_and_kept(churten, contents, flag, cause):
    churten.write("play.yml", PLAY)
    other = churten.write("other", contents)
    run(churten, flag, "other").expect(1, cause)
    assert other.read_text() == contents and log(churten, "a") == []


def test_a_journal_of_version_1_is_read(churten):
    churten.write("play.yml", PLAY)
    churten.write("mended", "")
    churten.write("run.journal", (VERSION_1 / "plain.jsonl").read_text())
    run(churten, "--resume", "run.journal").expect(0)
    assert (log(churten, "a"), log(churten, "b")) == ([], ["21 2031", "handler"])


@pytest.fixture
def sealed_version_1(churten):
    churten.write("play.yml", (VERSION_1 / "sealed.yml").read_text())
    key = Path(churten.environment["HOME"], ".ansible/churten-journal.key")
    key.parent.mkdir(exist_ok=True)
    key.write_text((VERSION_1 / "sealed.key").read_text())
    return churten.write("run.journal", (VERSION_1 / "sealed.jsonl").read_text())


@pytest.mark.usefixtures("sealed_version_1")
def test_a_sealed_journal_of_version_1_is_resumed_as_often_as_it_takes(churten):
    run(churten, "--resume", "run.journal").expect(2, "an earlier churten")
    for _ in range(2):
        assert "pear-tree" not in mend_and_resume(churten).expect(0, "$REDACTED$").output
        assert log(churten, "a") == log(churten, "once") == []
        assert log(churten, "b") == ["drain", "put back", "drain", "put back", "12", "handler"]


@pytest.mark.parametrize("flag", ["--check", "--tags=other", "--limit=a", "--start-at-task=debug"])
@pytest.mark.usefixtures("sealed_version_1")
def test_a_partial_run_costs_a_journal_of_version_1_nothing(churten, flag):
    run(churten, "--resume", "run.journal", flag)
    mend_and_resume(churten).expect(0)
    assert (log(churten, "a"), log(churten, "b")) == ([], ["drain", "put back", "12", "handler"])


@pytest.mark.usefixtures("sealed_version_1")
def test_an_edit_is_followed_in_a_journal_of_version_1(churten):
    replace(churten, "play.yml", "echo hidden", "echo edited")
    for _ in range(2):
        mend_and_resume(churten).expect(0)
        assert log(churten, "once") == ["once"]
        assert log(churten, "a") == log(churten, "b") == ["edited", "one", "two", "drain", "put back", "12", "handler"]


def test_gathered_facts_come_back_after_ctrl_c(churten):
    churten.write(
        "play.yml",
        """
        - hosts: a
          gather_subset: [env, "!all", "!min"]
          tasks:
            - shell: touch waiting; test -e mended || sleep 600
            - shell: echo {{ ansible_facts.env.RUN }} >> a.log
        """,
    )
    arguments = ["-i", churten.write("inventory", TWO_HOSTS), "play.yml"]
    running = churten.start(*churten.playbook_command, *arguments, "--journal", "run.journal", env={"RUN": "first"})
    wait_until((churten.directory / "waiting").exists, "the command runs")
    running.signal(signal.SIGINT)
    running.finish().expect(99)
    churten.write("mended", "")
    churten.playbook(*arguments, "--resume", "run.journal", env={"RUN": "second"}).expect(0)
    assert log(churten, "a") == ["first"]


def test_a_journal_that_a_crash_cut_short_can_be_resumed(churten):
    churten.write("play.yml", PLAY)
    churten.write("mended", "")
    run(churten, "--journal", "run.journal").expect(0)
    journal = churten.directory / "run.journal"
    whole = journal.read_bytes()
    header = whole.index(b"\n")
    for size in [0, 5, header - 1, header + 1, header + 9, len(whole) // 2, len(whole) - 1]:
        journal.write_bytes(whole[:size])
        run(churten, "--resume", journal).expect(0)
        logs = log(churten, "a"), log(churten, "b")
        run(churten, "--resume", journal).expect(0)
        assert (log(churten, "a"), log(churten, "b")) == logs and logs[0][-1] == "handler"


STEPS = 8
STEP = """
        - shell: echo {0} >> {{{{ inventory_hostname }}}}.log; echo {{{{ total | default(0) + {0} }}}}
          register: step
          notify: finish
        - set_fact: {{total: "{{{{ step.stdout | int }}}}"}}"""
LONG_PLAY = f"""
    - hosts: all
      gather_facts: false
      handlers:
        - name: finish
          copy: {{dest: "{{{{ inventory_hostname }}}}.total", content: "{{{{ total }}}}"}}
      tasks:{"".join(STEP.format(number) for number in range(STEPS))}
"""


def wait_for_size(path, size):
    """Looks far more often than `wait_until`, since a task takes only milliseconds."""
    deadline = time.monotonic() + 60
    while not path.exists() or path.stat().st_size < size:
        assert time.monotonic() < deadline, f"{path} stays under {size} bytes"
        time.sleep(0.0005)


def test_a_run_killed_at_any_point_reaches_the_same_end(churten):
    churten.write("play.yml", LONG_PLAY)
    journal, points = churten.directory / "run.journal", random.Random(8)
    command = [*churten.playbook_command, "-i", churten.write("inventory", TWO_HOSTS), "play.yml"]
    run(churten, "--journal", journal).expect(0)
    # The records' sizes vary a little from run to run.
    reached = journal.stat().st_size * 9 // 10
    for _ in range(50):
        for path in [*churten.directory.glob("[ab].*"), *churten.directory.glob("*.journal")]:
            path.unlink()
        size = points.randrange(reached)
        running = churten.start(*command, "--journal", journal)
        wait_for_size(journal, size)
        running.signal(signal.SIGKILL)
        running.finish()
        records = [json.loads(line) for line in journal.read_text().split("\n")[1:-1]]
        run(churten, "--resume", journal).expect(0)
        for host in "ab":
            held = sum((record["record"], record.get("host")) == ("task", host) for record in records)
            assert [log(churten, host).count(str(step)) for step in range(min(held, STEPS))] == [1] * min(held, STEPS)
            assert set(log(churten, host)) == set(map(str, range(STEPS)))
            assert (churten.directory / f"{host}.total").read_text() == str(sum(range(STEPS)))


MODULE = """
    #!/usr/bin/python
    from ansible.module_utils.basic import AnsibleModule
    from ansible.module_utils.words import WORD
    AnsibleModule({}).exit_json(word=WORD, own="old")
"""
ACTION = """
    from ansible.plugins.action import ActionBase
    class ActionModule(ActionBase):
        def run(self, tmp=None, task_vars=None):
            return {"own": "old", "value": task_vars["value"]}
"""
SOURCES = {
    "files/plain": "old",
    "files/tree/below/leaf": "old",
    "files/run.sh": "#!/bin/sh\necho old",
    "templates/outer.j2": "{% include 'inner.j2' %} {{ value }}",
    "templates/inner.j2": "old",
    "library/mine.py": MODULE,
    "module_utils/words.py": "WORD = 'old'",
    "action_plugins/act.py": ACTION,
}
# A task, and the file in which `old` becomes `new`.
INPUTS = {
    "argument": ('command: "echo {{ value }}"', "vars.yml"),
    "environment": ('command: "true", environment: {A: "{{ value }}"}', "vars.yml"),
    "defaults": ('command: "true", module_defaults: {command: {stdin: "{{ value }}"}}', "vars.yml"),
    "item": ('command: "echo {{ item }}", loop: [same, "{{ value }}"]', "vars.yml"),
    "condition-now-true": ('command: "true", when: value == "new"', "vars.yml"),
    "condition-now-false": ('command: "true", when: value == "old"', "vars.yml"),
    "delegate": ("""command: "true", delegate_to: "{{ 'a' if value == 'old' else 'b' }}\"""", "vars.yml"),
    "file-lookup": ("""command: "echo {{ lookup('file', 'plain') }}\"""", "files/plain"),
    "pipe-lookup": ("""command: "echo {{ lookup('pipe', 'cat files/plain') }}\"""", "files/plain"),
    "copy": ("copy: {src: plain, dest: ./made}", "files/plain"),
    "copy-tree": ("copy: {src: tree, dest: ./made}", "files/tree/below/leaf"),
    "template-variable": ("template: {src: outer.j2, dest: ./made}", "vars.yml"),
    "template-include": ("template: {src: outer.j2, dest: ./made}", "templates/inner.j2"),
    "script": ("script: run.sh argument", "files/run.sh"),
    "assemble": ("assemble: {src: tree/below, dest: ./made, remote_src: false}", "files/tree/below/leaf"),
    "unarchive": ("unarchive: {src: packed.tar, dest: '{{ playbook_dir }}'}", "files/plain"),
    "module": ("mine: {}", "library/mine.py"),
    "module-utils": ("mine: {}", "module_utils/words.py"),
    "action-plugin": ("act: {}", "action_plugins/act.py"),
    "action-plugin-variable": ("act: {}", "vars.yml"),
}


@pytest.mark.parametrize(("task", "changed"), INPUTS.values(), ids=INPUTS)
def test_a_task_is_replayed_only_while_it_would_send_the_same(churten, task, changed):
    def pack():
        with tarfile.open(churten.directory / "files/packed.tar", "w") as archive:
            archive.add(churten.directory / "files/plain", "unpacked")

    for name, text in SOURCES.items():
        churten.write(name, text)
    pack()
    write_play(churten, f"{{NOTE(before)}}, {{{task}}}, {{NOTE(after)}}, {GATE}")
    fail_first(churten)
    run(churten, "--resume", "run.journal", "--diff", "-v").expect(2)
    assert log(churten, "a") == ["before", "after"]
    replace(churten, changed, "old", "new")
    pack()
    mend_and_resume(churten).expect(0, "every host runs its tasks again")
    mend_and_resume(churten).expect(0)
    assert log(churten, "a") == ["before", "after", "after"]


def test_a_task_that_is_renamed_or_only_sets_variables_changes_nothing(churten):
    write_play(churten, f"{{debug: {{msg: '{{{{ now() }}}}'}}}}, {{name: Old, NOTE(once)}}, {GATE}")
    fail_first(churten)
    write_play(churten, f"{{set_fact: {{unused: 1}}}}, {{name: New, NOTE(once)}}, {GATE}")
    mend_and_resume(churten).expect(0)
    assert log(churten, "a") == ["once"]


def test_a_render_that_runs_a_program_runs_it_once(churten):
    churten.write("counted.j2", "{{ lookup('pipe', 'echo render >> pipe.log; wc -l < pipe.log') }}")
    write_play(churten, f"{{template: {{src: counted.j2, dest: ./made}}}}, {GATE}")
    fail_first(churten)
    mend_and_resume(churten).expect(0)
    assert log(churten, "pipe") == ["render"] * 2 and (churten.directory / "made").read_text() == "2"


@pytest.mark.parametrize("chance", ["1000000000 | random", "now().isoformat()", "lookup('password', '/dev/null')"])
def test_a_value_made_by_chance_is_the_same_throughout(churten, chance):
    write = '{{copy: {{dest: "./{}", content: "{{{{ drawn }}}}"}}}}'.format
    write_play(churten, f'{{set_fact: {{drawn: "{{{{ {chance} }}}}"}}}}, {write("first")}, {GATE}, {write("last")}')
    fail_first(churten)
    mend_and_resume(churten).expect(0)
    assert (churten.directory / "first").read_text() == (churten.directory / "last").read_text()


@pytest.mark.parametrize("added", [", {NOTE(added)}", "]}, {hosts: localhost, tasks: [{command: 'true'}"])
def test_work_added_to_a_finished_part_runs_later_plays_again(churten, added):
    second = "]}, {hosts: b, gather_facts: false, tasks: [{NOTE(later)}, " + GATE
    write_play(churten, "{NOTE(first)}" + second)
    fail_first(churten)
    write_play(churten, "{NOTE(first)}" + added + second)
    mend_and_resume(churten).expect(0)
    assert log(churten, "a")[:2] != ["first", "first"] and log(churten, "b") == ["later", "later"]


def test_attempts_and_verdicts_come_back(churten):
    tasks = """
        {shell: "echo try >> a.log; wc -l < a.log", register: tried, until: tried.stdout | int > 2, delay: 0},
        {command: "false", ignore_errors: true, register: ignored},
        {block: [{command: "false"}], rescue: [{NOTE(rescued)}]},
        {command: test -e mended},
        {assert: {that: [tried.attempts == 3, ignored is failed, ansible_failed_result.rc == 1]}}
    """
    write_play(churten, tasks)
    fail_first(churten)
    mend_and_resume(churten).expect(0)
    assert log(churten, "a") == ["try", "try", "try", "rescued"]


@pytest.mark.parametrize(
    "task",
    ['command: "echo {{ secret }}"', "template: {src: secret.j2, dest: ./made}", "copy: {src: gone, dest: ./made}"],
)
def test_a_task_that_cannot_be_rendered_costs_the_journal_nothing(churten, task):
    password = ["--vault-password-file", churten.write("password", "opener")]
    churten.write("secret.j2", "{{ secret }}")
    churten.write("vars.yml", churten.run("vault", "encrypt_string", *password, "--name", "secret", "plum").stdout)
    source = churten.write("gone", "")
    write_play(churten, f"{{{task}}}, {{NOTE(migrate)}}, {GATE}")
    fail_first(churten, *password)
    source.unlink()
    mend_and_resume(churten).expect(2)
    source.touch()
    mend_and_resume(churten, *password).expect(0)
    assert log(churten, "a") == ["migrate"]


FIRST_FLAGS = ["-e", "@extra.yml", "-e", "password=hunter2"]


@pytest.mark.parametrize(
    ("flags", "edit", "difference"),
    [
        (["-e", "password=hunter3"], None, "`password` has another value"),
        (["-e", "more=1"], None, "`more` is new"),
        ([], ("extra.yml", "1", "'1'"), "`release` has another value"),
        ([], ("extra.yml", "release", "other"), "`release` is no longer given"),
        (["--limit", "a"], None, "--limit was not given, and is now `a`"),
        (["--tags", "x"], None, "--tags"),
        (["--skip-tags", "x"], None, "--skip-tags"),
        (["--check"], None, "--check"),
        (["--start-at-task", "command"], None, "--start-at-task"),
        (["-i", "c,"], None, "the host c is new"),
        (["play.yml"], None, "the playbooks were"),
        (["--become", "--become-user", "nobody"], None, "the host a differs in its become user"),
        ([], ("host_vars/a.yml", "{}", "{ansible_connection: ssh}"), "the host a differs in its connection"),
    ],
)
def test_another_run_is_refused_by_name(churten, flags, edit, difference):
    churten.write("extra.yml", "release: 1")
    churten.write("host_vars/a.yml", "{}")
    write_play(churten, f"{{NOTE(once)}}, {GATE}")
    fail_first(churten, *FIRST_FLAGS)
    before = (churten.directory / "run.journal").read_bytes()
    if edit:
        replace(churten, *edit)
    inventory = ["-i", "inventory", "--resume", "run.journal"]
    refusal = churten.playbook(*inventory, *FIRST_FLAGS, *flags, "play.yml").expect(1, difference)
    assert "hunter" not in refusal.output and "PLAY" not in refusal.output
    assert (churten.directory / "run.journal").read_bytes() == before


def test_a_host_that_was_never_reached_may_be_reached_another_way(churten):
    churten.write("host_vars/b.yml", "{ansible_connection: ssh, ansible_ssh_executable: /bin/false}")
    write_play(churten, "{NOTE(once)}", "all")
    run(churten, "--journal", "run.journal").expect(4)
    churten.write("host_vars/b.yml", "{}")
    for _ in range(2):
        run(churten, "--resume", "run.journal").expect(0)
        assert log(churten, "a") == log(churten, "b") == ["once"]


@pytest.mark.parametrize("journal", ["--journal", "--resume"])
@pytest.mark.parametrize(
    "flag",
    ["--check", "--tags=x", "--limit=b", "--start-at-task=command", "--list-tasks", "--list-hosts", "--syntax-check"],
)
def test_a_partial_run_leaves_the_journal_as_it_is(churten, journal, flag):
    write_play(churten, f"{{NOTE(once)}}, {GATE}")
    fail_first(churten)
    before = (churten.directory / "run.journal").read_bytes()
    run(churten, journal, "run.journal", flag)
    assert (churten.directory / "run.journal").read_bytes() == before


def test_a_new_run_replaces_the_journal_once_its_playbook_is_read(churten):
    write_play(churten, f"{{NOTE(run)}}, {GATE}")
    fail_first(churten)
    before = (churten.directory / "run.journal").read_bytes()
    replace(churten, "play.yml", "tasks:", "tsks:")
    run(churten, "--journal", "run.journal").expect(4)
    assert (churten.directory / "run.journal").read_bytes() == before
    replace(churten, "play.yml", "tsks:", "tasks:")
    churten.write("mended", "")
    run(churten, "--journal", "run.journal").expect(0)
    run(churten, "--journal", "run.journal", "--limit", "a").expect(0)
    assert log(churten, "a") == ["run"] * 3


def test_a_resumed_run_can_write_to_another_journal(churten):
    write_play(churten, f"{{NOTE(once)}}, {GATE}, {{NOTE(last)}}")
    fail_first(churten)
    before = (churten.directory / "run.journal").read_bytes()
    mend_and_resume(churten, "--journal", "next.journal").expect(0)
    run(churten, "--resume", "next.journal").expect(0)
    assert log(churten, "a") == ["once", "last"] and (churten.directory / "run.journal").read_bytes() == before


def test_two_runs_cannot_share_a_journal(churten):
    write_play(churten, "{shell: 'touch waiting; until test -e mended; do sleep 0.05; done'}")
    inventory = churten.write("hosts", TWO_HOSTS)
    running = churten.start(*churten.playbook_command, "-i", inventory, "play.yml", "--journal", "run.journal")
    wait_until((churten.directory / "waiting").exists, "the command runs")
    for flags in ["--journal=run.journal"], ["--resume=run.journal"], ["--resume=run.journal", "--journal=other"]:
        run(churten, *flags).expect(1, "another run is using it")
    run(churten, "--events", "run.journal").expect(5, "some other file")
    churten.write("mended", "")
    running.finish().expect(0)


def test_a_pipe_is_not_taken_for_a_journal(churten):
    write_play(churten, GATE)
    os.mkfifo(churten.directory / "pipe")
    run(churten, "--journal", "pipe").expect(1, "some other file")
    run(churten, "--resume", "pipe").expect(1, "not a journal")


def test_the_journal_tells_nothing_without_its_key(churten):
    write_play(churten, f'{{copy: {{dest: ./made, content: "{{{{ pin }}}}"}}}}, {GATE}')
    written = []
    for _ in range(2):
        fail_first(churten, "-e", "pin=1234")
        written.append((churten.directory / "run.journal").read_text())
    seals = [[json.loads(line).get("sealed") for line in text.splitlines()[1:]] for text in written]
    assert all(seals[0]) and not set(seals[0]) & set(seals[1])
    for text in [written[0].encode(), *map(base64.b64decode, seals[0])]:
        assert hashlib.sha1(b"1234").hexdigest().encode() not in text and b"made" not in text
    key = Path(churten.environment["HOME"], ".ansible/churten-journal.key")
    key.write_text("0" * 64)
    mend_and_resume(churten, "-e", "pin=1234").expect(1, "another key")
    key.unlink()
    mend_and_resume(churten, "-e", "pin=1234").expect(1, "cannot read the journal's key")


DRAIN, UPGRADE, PUT_BACK = "{NOTE(drain)}", "{NOTE(upgrade)}", "{NOTE(back)}"
BODY = f"block: [{DRAIN}, {GATE}, {UPGRADE}]"
# A block, the play's keywords, and what the resumed run does.
BLOCKS = {
    "always": (f"{BODY}, always: [{PUT_BACK}]", "", "drain upgrade back"),
    "rescue": (f"{BODY}, rescue: [{PUT_BACK}, {{fail: {{}}}}]", "", "drain upgrade"),
    "rescue-fails-midway": (f"{BODY}, rescue: [{{command: 'false'}}]", "", "drain upgrade"),
    "outer-always": (
        f"block: [{DRAIN}, {{block: [{GATE}], always: [{{debug: {{}}}}]}}], always: [{PUT_BACK}]",
        "",
        "drain back",
    ),
    "inner-always": (f"block: [{{{BODY}, always: [{PUT_BACK}]}}], rescue: [{{fail: {{}}}}]", "", "drain upgrade back"),
    "included-always": (f"{BODY}, always: [{{include_tasks: back.yml}}]", "", "drain upgrade back"),
    "only-says": (f"{BODY}, rescue: [{{fail: {{}}}}], always: [{{debug: {{}}}}]", "", "upgrade"),
    "two-rescues-only-say": (f"block: [{{{BODY}, rescue: [{{fail: {{}}}}]}}], rescue: [{{fail: {{}}}}]", "", "upgrade"),
    "forced-handlers": (BODY, "force_handlers: true,", "upgrade"),
}


@pytest.mark.parametrize(("block", "keywords", "expected"), BLOCKS.values(), ids=BLOCKS)
def test_a_block_runs_from_its_start_if_anything_may_have_undone_it(churten, block, keywords, expected):
    churten.write("back.yml", "- shell: echo back >> a.log")
    write_play(churten, f"{{NOTE(before), notify: restart}}, {{{block}}}", keywords=keywords)
    fail_first(churten)
    (churten.directory / "a.log").unlink()
    for _ in range(2):
        mend_and_resume(churten).expect(0)
        assert log(churten, "a") == [*expected.split(), "restart"]


def test_a_block_is_not_repeated_for_a_host_that_came_through_it(churten):
    write_play(churten, f"{{block: [{DRAIN}, {GATE_OF_B}], always: [{PUT_BACK}]}}", "all")
    fail_first(churten)
    mend_and_resume(churten).expect(0)
    assert (log(churten, "a"), log(churten, "b")) == (["drain", "back"], ["drain", "back"] * 2)


def test_a_block_is_repeated_if_one_host_prepared_it_for_all(churten):
    once = "{{NOTE({}), run_once: true}}".format
    write_play(churten, f"{{block: [{once('drain')}, {GATE_OF_B}], always: [{once('back')}]}}", "all")
    fail_first(churten)
    mend_and_resume(churten).expect(0)
    assert log(churten, "a") == ["drain", "back"] * 2


@pytest.mark.parametrize(("changed", "resumes"), [("play.yml", 1), ("vars.yml", 2)])
def test_a_finished_block_that_differs_runs_from_its_start(churten, changed, resumes):
    write_play(churten, f"{{block: [{DRAIN}, {{NOTE(old {{{{ value }}}})}}], always: [{PUT_BACK}]}}, {GATE}")
    fail_first(churten)
    replace(churten, changed, "old", "new")
    for _ in range(resumes - 1):
        mend_and_resume(churten).expect(1, "resume once more")
    mend_and_resume(churten).expect(0)
    assert [line.split()[0] for line in log(churten, "a")[3::2]] == ["drain", "back"] and "new" in log(churten, "a")[4]


def test_a_run_once_task_is_replayed_though_another_host_is_first_now(churten):
    gate = "{command: test -e mended, when: inventory_hostname == 'a'}"
    write_play(churten, f"{gate}, {{NOTE(once), run_once: true, register: once}}, {{NOTE({{{{ once.rc }}}})}}", "all")
    fail_first(churten)
    mend_and_resume(churten).expect(0)
    assert (log(churten, "a"), log(churten, "b")) == (["0"], ["once", "0"])


def test_a_run_once_task_is_not_replayed_for_another_batch(churten):
    write_play(churten, f"{{NOTE(once), run_once: true}}, {GATE}", "all", "serial: 1,")
    fail_first(churten)
    replace(churten, "play.yml", "serial: 1", "serial: 2")
    mend_and_resume(churten).expect(0)
    assert log(churten, "a") == ["once", "once"]


CONFIGURE = "{copy: {dest: ./conf, content: x}, notify: restart}"
EDITED = '{command: "echo {{ value }}"}'
HALF_A_LOOP = """
    {shell: 'test -e {{ item }} && echo kept || touch done', loop: [done, mended], register: out, notify: restart,
     changed_when: item == 'done' and not out.stdout, failed_when: item == 'mended' and not out.stdout}
"""
# The tasks of the first run, and those of the resumed one if they differ.
OWED = {
    "earlier-task-differs": (f"{EDITED}, {CONFIGURE}, {GATE}", None),
    "always": (f"{{block: [{CONFIGURE}, {GATE}], always: [{{command: 'true'}}]}}", None),
    "loop": (HALF_A_LOOP, None),
    "task-removed": (f"{CONFIGURE}, {GATE}", GATE),
    "handler-misspelt": (CONFIGURE.replace("restart", "restrat"), CONFIGURE),
    "killed-meanwhile": (
        "{shell: 'touch conf; test -e mended || kill -KILL $RUN', args: {creates: conf}, notify: restart}",
        None,
    ),
}


@pytest.mark.parametrize(("first", "second"), OWED.values(), ids=OWED)
def test_an_owed_handler_runs_once(churten, first, second):
    later = "]}, {hosts: a, gather_facts: false, tasks: [{NOTE(later)}"
    write_play(churten, first + later)
    command = [*churten.playbook_command, "-i", churten.write("inventory", TWO_HOSTS), "play.yml"]
    assert churten.start("sh", "-c", 'RUN=$$ exec "$@" --journal run.journal', "sh", *command).finish().code != 0
    replace(churten, "vars.yml", "old", "new")
    write_play(churten, (second or first) + later)
    for _ in range(2):
        mend_and_resume(churten).expect(0)
        assert log(churten, "a") == ["restart", "later"]


def test_a_handler_that_has_run_is_not_owed(churten):
    write_play(churten, f"{EDITED}, {CONFIGURE}, {{meta: flush_handlers}}, {GATE}")
    fail_first(churten)
    replace(churten, "vars.yml", "old", "new")
    mend_and_resume(churten).expect(0)
    assert log(churten, "a") == ["restart"]


def test_facts_that_the_first_run_cached_do_not_make_a_difference(churten):
    cache = {
        "ANSIBLE_GATHERING": "smart",
        "ANSIBLE_CACHE_PLUGIN": "jsonfile",
        "ANSIBLE_CACHE_PLUGIN_CONNECTION": "cache",
    }
    write_play(churten, f"{{NOTE(once)}}, {GATE}")
    replace(churten, "play.yml", "gather_facts: false", "gather_subset: min")
    arguments = ["-i", churten.write("inventory", TWO_HOSTS), "play.yml"]
    for then in [], ["--flush-cache"]:
        churten.playbook(*arguments, "--journal", "run.journal", env=cache).expect(2)
        churten.playbook(*arguments, "--resume", "run.journal", *then, env=cache).expect(2)
    assert log(churten, "a") == ["once", "once"]


@pytest.mark.parametrize("callback", ["default", "minimal", "oneline"])
def test_replayed_results_are_marked(churten, callback):
    write_play(
        churten, f"{{command: 'true'}}, {{file: {{path: '{{{{ item }}}}', state: touch}}, loop: [x, y]}}, {GATE}"
    )
    assert "replayed" not in fail_first(churten).output
    churten.write("mended", "")
    flags = ["-i", "inventory", "play.yml", "--resume", "run.journal", "--events", "events"]
    resumed = churten.playbook(*flags, env={"ANSIBLE_STDOUT_CALLBACK": callback}).expect(0, "2 of the results")
    headings = re.findall(r"^(?:changed: \[a]|a \| ).*", resumed.stdout, re.MULTILINE)
    assert ["(replayed)" in line for line in headings] == [True] * (len(headings) - 1) + [False]
    events = [json.loads(line) for line in (churten.directory / "events").read_text().splitlines()]
    assert [event["replayed"] for event in events if "status" in event] == [True, True, True, True, False]


@pytest.mark.parametrize("secrecy", ["", ", no_log: true"])
def test_the_journal_grows_with_the_work_on_hosts(churten, secrecy):
    grow = """set_fact: {text: "{{ text | default('') ~ item }}"}"""
    loop = 'loop: "{{ range(size | int) | list }}", loop_control: {extended: true}, register: all' + secrecy
    write_play(churten, f"{{{grow}, {loop}}}, {{stat: {{path: absent}}, {loop}}}")
    sizes = []
    for size in 30, 300:
        run(churten, "--journal", "run.journal", "-e", f"size={size}").expect(0)
        sizes.append((churten.directory / "run.journal").stat().st_size)
    assert sizes[1] < 11 * sizes[0]
