"""`--journal` and `--resume`."""

import json
import random
import signal
import stat
import time
from pathlib import Path

import pytest
from harness import wait_until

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
    path = churten.folder / f"{host}.log"
    return path.read_text().splitlines() if path.exists() else []


def run(churten, *flags):
    return churten.playbook("-i", churten.write("inventory", TWO_HOSTS), "play.yml", *flags)


def test_each_host_goes_on_where_it_failed(churten):
    churten.write("play.yml", PLAY)
    run(churten, "--journal", "run.journal").expect(2)
    assert stat.S_IMODE((churten.folder / "run.journal").stat().st_mode) == 0o600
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


def test_a_rescue_that_failed_gives_way_to_the_mended_task(churten):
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
    assert log(churten, "a") == ["before", "cleaned", "always", "always"]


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
    written = (churten.folder / "run.journal").read_text()
    assert "plum-orchard" not in written and "pear-tree" not in written
    churten.write("mended", "")
    assert "pear-tree" not in run(churten, "--resume", "run.journal").expect(0, "$REDACTED$").output


@pytest.mark.parametrize(
    ("contents", "flag", "cause"),
    [
        ("- hosts: all\n", "--resume", "it is not a journal"),
        ("- hosts: all\n", "--journal", "it is some other file"),
        ('{"format": "churten-journal", "version": 2}\n', "--resume", "a newer churten wrote it"),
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
    churten.write("run.journal", Path(__file__).with_name("journal-version-1.jsonl").read_text())
    run(churten, "--resume", "run.journal").expect(0)
    assert (log(churten, "a"), log(churten, "b")) == ([], ["21 2031", "handler"])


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
    wait_until((churten.folder / "waiting").exists, "the command runs")
    running.signal(signal.SIGINT)
    running.finish().expect(99)
    churten.write("mended", "")
    churten.playbook(*arguments, "--resume", "run.journal", env={"RUN": "second"}).expect(0)
    assert log(churten, "a") == ["first"]


def test_a_journal_that_a_crash_cut_short_can_be_resumed(churten):
    churten.write("play.yml", PLAY)
    churten.write("mended", "")
    run(churten, "--journal", "run.journal").expect(0)
    journal = churten.folder / "run.journal"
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
    journal, points = churten.folder / "run.journal", random.Random(8)
    command = [*churten.playbook_command, "-i", churten.write("inventory", TWO_HOSTS), "play.yml"]
    run(churten, "--journal", journal).expect(0)
    # The records' sizes vary a little from run to run.
    reached = journal.stat().st_size * 9 // 10
    for _ in range(50):
        for path in [*churten.folder.glob("[ab].*"), *churten.folder.glob("*.journal")]:
            path.unlink()
        size = points.randrange(reached)
        running = churten.start(*command, "--journal", journal)
        wait_for_size(journal, size)
        running.signal(signal.SIGKILL)
        running.finish()
        records = [json.loads(line) for line in journal.read_text().split("\n")[1:-1]]
        run(churten, "--resume", journal).expect(0)
        for host in "ab":
            held = (sum(record["host"] == host for record in records) + 1) // 2
            assert [log(churten, host).count(str(step)) for step in range(min(held, STEPS))] == [1] * min(held, STEPS)
            assert set(log(churten, host)) == set(map(str, range(STEPS)))
            assert (churten.folder / f"{host}.total").read_text() == str(sum(range(STEPS)))
