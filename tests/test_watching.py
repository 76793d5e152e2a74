"""`--live`, `--changes-only`, `--profile` and `--events`."""

import json
import os
import re

import pytest
from harness import Engine, wait_until

HOSTS = "quick ansible_connection=local\nslow ansible_connection=local\n"
WAIT_FOR_GO = "until [ -e go ]; do sleep 0.02; done"


def test_live_output_comes_before_the_command_ends(churten: Engine) -> None:
    running = churten.start_tasks(f"- shell: echo one; echo two >&2; {WAIT_FOR_GO}; printf three", HOSTS, "--live")
    wait_until(lambda: b"slow ! two" in os.pread(running.stdout.fileno(), 65536, 0), "the first lines are shown")
    churten.write("go", "")
    running.finish().expect(0, "quick | one\n", "slow | one\n", "slow | three\nchanged: [slow]")


def test_live_output_masks_secrets_that_come_in_pieces(churten: Engine) -> None:
    tasks = r"""
        - set_fact:
            word: "{{ 'hunter2hunter2' | register_secret }}"
            key: "{{ 'first half\nsecond half' | register_secret }}"
        - shell: |
            printf 'a hunter2'; sleep 0.1; printf 'hunter2 b\nc first half\n'; sleep 0.1; printf 'second half d\n'
            printf '%020000dhunter2' 0; sleep 0.1; echo hunter2
        - shell: echo hidden
          no_log: true
    """
    run = churten.tasks(tasks, HOSTS, "--live", "--events", "events.jsonl")
    run.expect(0, "slow | a $REDACTED$ b\n", "slow | c $REDACTED$ d\n")
    events = [line for line in (churten.directory / "events.jsonl").read_text().splitlines() if '"output"' in line]
    assert events and not re.search("hunter|half|hidden", run.output + "".join(events))


def test_changes_only_hides_what_did_not_change(churten: Engine) -> None:
    tasks = """
        - {name: Quiet, debug: }
        - {name: Skipped, debug: , when: false}
        - {name: Some, debug: , loop: [1, 2], changed_when: item == 2}
        - {name: Broken, fail: , ignore_errors: true}
    """
    run = churten.tasks(tasks, HOSTS, "--changes-only").expect(0, "changed: [slow] => (item=2)", "fatal: [slow]")
    assert re.findall(r"TASK \[(\w+)", run.stdout) == ["Some", "Broken"]
    assert "ok: [" not in run.stdout and run.recap["slow"]["skipped"] == 1


def test_profile_ranks_tasks_and_tells_the_share_of_python(churten: Engine) -> None:
    churten.write("library/nap.py", "#!/usr/bin/python\n# WANT_JSON\nimport time\ntime.sleep(0.3)\nprint('{}')\n")
    run = churten.tasks("- {name: Brief, debug: }\n- {name: Nap, nap: }", HOSTS, "--profile").expect(0, "Python took")
    rows = re.findall(r"^ +([\d.]+)s +\d+% +(\d+)%  (\w+) \(play.yml:(\d)\)$", run.stdout, re.MULTILINE)
    assert {name: (line, python != "0") for _, python, name, line in rows} == {
        "Nap": ("5", True),
        "Brief": ("4", False),
    }
    assert float(rows[0][0]) >= float(rows[1][0])
    assert re.findall(r"^ +[\d.]+s +\d+% +(\d+)  (\S+)$", run.stdout, re.MULTILINE)[0] == ("2", "nap")
    [waited] = re.findall(r"Waiting for Python to start took ([\d.]+)s", run.stdout)
    [in_python] = re.findall(r"Python took ([\d.]+)s", run.stdout)
    assert float(waited) <= float(in_python) - 0.59


def test_events_are_private_json_lines(churten: Engine) -> None:
    tasks = """
        - {name: Count, debug: {msg: "{{ item * 1.0 }}"}, loop: [.nan]}
        - {debug: {msg: "{{ missing }}"}, ignore_errors: true}
    """
    path = churten.write("events.jsonl", '{"event": "run_start", "version": 1}\n' * 1000)
    churten.tasks(tasks, HOSTS, "--limit", "slow", "--events", str(path)).expect()
    events = [json.loads(line) for line in path.read_text().splitlines()]
    task = ["task_start", "host_start"]
    assert [event["event"] for event in events] == [
        *["run_start", "playbook_start", "play_start"],
        *[*task, "item_done", "task_done", *task, "task_done"],
        *["recap", "run_end"],
    ]
    item, failure, recap = events[5], events[9], events[10]
    assert (item["host"], item["task"]["name"], item["task"]["line"]) == ("slow", "Count", 5)
    assert item["result"]["msg"] == "nan"
    assert (failure["status"], failure["ignored"], failure["error"]["line"]) == ("failed", True, 6)
    assert recap["hosts"]["slow"]["ignored"] == 1
    assert path.stat().st_mode & 0o777 == 0o600


def test_an_events_file_that_cannot_be_made_stops_the_run_before_it_starts(churten: Engine) -> None:
    run = churten.tasks("- command: touch ran", HOSTS, "--events", "absent/events.jsonl")
    run.expect(5, "cannot write events to 'absent/events.jsonl'")
    assert not (churten.directory / "ran").exists()


def test_a_full_disk_ends_the_events_but_not_the_run(churten: Engine) -> None:
    churten.tasks("- command: 'true'", HOSTS, "--events", "/dev/full").expect(0, "cannot write events to '/dev/full'")


@pytest.mark.parametrize("contents", ["- hosts: all\n", "{", '{"event": "party"}\n'])
def test_events_replace_no_other_file(churten: Engine, contents: str) -> None:
    other = churten.write("other", contents)
    (churten.directory / "link").symlink_to(other)
    for name in "other", "link":
        churten.tasks("- command: touch ran", HOSTS, "--events", name).expect(5, "some other file")
    assert (other.read_text(), other.stat().st_mode & 0o777) == (contents, 0o644)
    assert not (churten.directory / "ran").exists()


def test_events_can_share_a_file_with_standard_output(churten: Engine) -> None:
    churten.tasks("- debug:", HOSTS, "--events", "/dev/stdout").expect(0, "run_start", "PLAY RECAP", "run_end")


@pytest.mark.parametrize(
    "growth",
    [
        "grown | default([]) + [item]",
        "[item] + grown | default([])",
        "grown | default({}) | combine({'k' ~ item: item})",
        "grown | default('') ~ 'some more text '",
        "{'below': grown.below | default('') ~ 'some more text '}",
        "(grown | default(range(size | int) | list))[1:]",
    ],
)
@pytest.mark.parametrize("repetition", ["import_tasks: loop.yml", 'include_tasks: one.yml, loop: "{{ items }}"'])
def test_events_grow_with_a_loop_and_hold_its_last_value(churten: Engine, growth: str, repetition: str) -> None:
    step = f'set_fact: {{grown: "{{{{ {growth} }}}}"}}'
    churten.write("one.yml", f"- {step}")
    churten.write("loop.yml", f'- {{{step}, loop: "{{{{ items }}}}", loop_control: {{extended: true}}}}')
    tasks = f"""
        - set_fact: {{items: "{{{{ range(size | int) | list }}}}"}}
        - {{{repetition}}}
        - copy: {{dest: ./last.json, content: "{{{{ [grown] }}}}"}}
    """
    sizes = []
    for size in 100, 1000:
        churten.tasks(tasks, HOSTS, "--limit", "slow", "-e", f"size={size}", "--events", "events").expect()
        sizes.append((churten.directory / "events").stat().st_size)
    assert sizes[1] < 12 * sizes[0]
    values = []
    for event in map(json.loads, (churten.directory / "events").read_text().splitlines()):
        variables = {event["name"]: event["value"]} if event["event"] == "variable" else {}
        variables |= event.get("result", {}).get("ansible_facts", {})
        values += [variables["grown"]] if "grown" in variables else []
    assert values[-1:] == json.loads((churten.directory / "last.json").read_text())
