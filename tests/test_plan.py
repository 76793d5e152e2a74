"""`churten plan`: what it foresees, what it admits that it cannot, and that it changes nothing."""

import json
import textwrap

import pytest
from harness import LOCALHOST

NO_CHANGE, CHANGES, NO_PLAN = 0, 1, 2
SECRET = "correct-horse-battery"


def plan(churten, tasks, *flags, inventory=LOCALHOST, play="", env=None):
    """Plans `tasks`, in which `@` stands for a scratch directory, and asserts that this stays as it is."""
    (churten.directory / "host").mkdir(exist_ok=True)
    tasks = textwrap.indent(textwrap.dedent(tasks), "    ").replace("@", str(churten.directory / "host"))
    churten.write("play.yml", f"- hosts: all\n  gather_facts: false\n  {play}\n  tasks:\n{tasks}")
    churten.write("inventory", inventory)
    before = files(churten)
    run = churten.run("plan", "-i", "inventory", "play.yml", *flags, env=env)
    assert files(churten) == before
    return run


def files(churten):
    return {path: path.is_file() and path.read_bytes() for path in churten.directory.rglob("*")}


def outline(run):
    """The names of the tasks in each section that has any."""
    document = json.loads(run.stdout)
    sections = ("changes", "handlers", "unknown", "ran", "failures")
    return {name: " ".join(entry["task"] for entry in document[name]) for name in sections if document[name]}


COMMAND = "- {name: run, command: touch @/made, register: result}\n"
COPY = "- {name: copy, copy: {dest: @/file, content: 'port=80'}, register: copied}\n"
HANDLER = "handlers: [{name: handler, command: 'true'}]"

CASES = {
    "nothing to do": ("- {file: {path: @, state: directory}}", NO_CHANGE, {}),
    "the same twice": (COPY + COPY, CHANGES, {"changes": "copy"}),
    "a file that is made and removed": (
        COPY
        + "- {name: remove, file: {path: @/file, state: absent}}\n- {name: again, file: {path: @/file, state: absent}}",
        CHANGES,
        {"changes": "copy remove"},
    ),
    "stat and slurp see what is foreseen": (
        COPY
        + "- {stat: {path: @/file}, register: found}\n- {slurp: {src: @/file}, register: read}\n"
        + "- assert: {that: [found.stat.exists, found.stat.size == 7, read.content | b64decode == 'port=80']}",
        CHANGES,
        {"changes": "copy"},
    ),
    "a path through a foreseen link": (
        (
            "- {name: directory, file: {path: @/a/b, state: directory}}\n"
            "- {name: link, file: {src: @/a/b, dest: @/link, state: link}}\n"
            "- {name: copy, copy: {dest: @/link/file, content: x}}\n- {name: same, copy: {dest: @/a/b/file, content: x}}"
        ),
        CHANGES,
        {"changes": "directory link copy"},
    ),
    "a command alone": (COMMAND, NO_CHANGE, {"unknown": "run"}),
    "a command that is not needed": ("- {command: {cmd: 'false', creates: @}}", NO_CHANGE, {}),
    "a command that an earlier task makes needless": (
        COPY + "- {command: {cmd: 'false', creates: @/file}}",
        CHANGES,
        {"changes": "copy"},
    ),
    "what reads an unknown result": (
        COMMAND
        + "- {name: when, copy: {dest: @/a, content: x}, when: result.rc | default(1) == 0}\n"
        + "- {name: fact, set_fact: {text: '{{ result.stdout }}'}}\n"
        + "- {name: argument, copy: {dest: @/b, content: '{{ text | default(1) }}'}}\n"
        + "- {name: loop, debug: {}, loop: '{{ result.stdout_lines }}'}\n"
        + "- {name: edit, lineinfile: {path: @/b, line: x, create: true}}\n"
        + "- {name: meta, meta: end_play, when: result is changed}\n"
        + COPY,
        CHANGES,
        {"changes": "copy", "unknown": "run when fact argument loop edit meta"},
    ),
    "a failure that a command may prevent": (
        COMMAND + "- {name: edit, lineinfile: {path: @/made, line: x}}\n" + COPY,
        CHANGES,
        {"changes": "copy", "unknown": "run edit"},
    ),
    "a sure failure": ("- {name: edit, lineinfile: {path: @/no, line: x}}\n" + COPY, NO_PLAN, {"failures": "edit"}),
    "a failure that is rescued or ignored": (
        "- {fail: {}, ignore_errors: true}\n- {block: [fail: {}], rescue: [debug: {}]}",
        NO_CHANGE,
        {},
    ),
    "an undefined variable": (
        COPY + "- {name: typo, debug: {msg: '{{ typo }}'}}",
        NO_PLAN,
        {"changes": "copy", "failures": "typo"},
    ),
    "modules without check mode": (
        (
            "- {name: raw, raw: touch @/made}\n- {name: temp, tempfile: {path: @}}\n- {name: job, shell: touch @/made, async: 5}\n"
            "- {name: fetch, fetch: {src: /etc/passwd, dest: @/}}\n- {name: ask, pause: {prompt: well}}\n- pause: {minutes: 9}"
        ),
        NO_CHANGE,
        {"unknown": "raw temp job fetch ask"},
    ),
    "lookups that would change the controller": (
        (
            "- {name: pipe, debug: {msg: \"{{ lookup('pipe', 'touch @/made') }}\"}}\n"
            "- {name: password, debug: {msg: \"{{ lookup('password', '@/password') }}\"}}"
        ),
        NO_CHANGE,
        {"unknown": "pipe password"},
    ),
    "check_mode: false runs": (
        "- {name: look, command: echo 7, check_mode: false, register: seen}\n- assert: {that: seen.stdout == '7'}",
        NO_CHANGE,
        {"ran": "look"},
    ),
    "check_mode: false looks at the real host": (
        COPY + "- {name: look, command: cat @/file, check_mode: false, failed_when: false}",
        CHANGES,
        {"changes": "copy", "unknown": "look", "ran": "look"},
    ),
    "check_mode: true never changes": ("- {copy: {dest: @/file, content: x}, check_mode: true}", NO_CHANGE, {}),
    "a guard against check mode": (
        (
            "- {name: copy, copy: {dest: @/file, content: x}, when: not ansible_check_mode}\n"
            "- {name: real, command: touch @/made, check_mode: false, when: not ansible_check_mode}\n"
            "- {name: never, fail: {}, when: ansible_check_mode}"
        ),
        CHANGES,
        {"changes": "copy", "unknown": "real"},
    ),
    "a handler that would run": (
        "- {name: copy, copy: {dest: @/file, content: x}, notify: handler}",
        CHANGES,
        {"changes": "copy", "handlers": "handler", "unknown": "handler"},
    ),
    "a handler that may run": (
        "- {name: run, command: 'true', notify: handler}",
        NO_CHANGE,
        {"unknown": "run handler"},
    ),
    "a loop": (
        "- {name: loop, file: {path: '@/{{ item }}', state: directory}, loop: [a, b]}",
        CHANGES,
        {"changes": "loop"},
    ),
    "a loop that fails after an unknown task": (
        COMMAND + "- {name: loop, lineinfile: {path: @/made, line: '{{ item }}'}, loop: [a, b]}",
        NO_CHANGE,
        {"unknown": "run loop"},
    ),
    "the inventory is no host": ("- add_host: {name: new}\n- group_by: {key: group}", NO_CHANGE, {}),
    "retries are not waited for": (
        "- {name: wait, stat: {path: @/no}, register: found, until: found.stat.exists, retries: 99, delay: 60}",
        NO_CHANGE,
        {"unknown": "wait"},
    ),
    "a Python module on a foreseen file": (
        COPY + "- {name: own, own: {path: @/file}}\n- {name: elsewhere, own: {path: /etc/passwd}}",
        CHANGES,
        {"changes": "copy", "unknown": "own"},
    ),
}

OWN_MODULE = """
    from ansible.module_utils.basic import AnsibleModule
    AnsibleModule({"path": {}}, supports_check_mode=True).exit_json(changed=False)
"""


@pytest.mark.parametrize("name", CASES)
def test_outline(churten, name):
    tasks, code, expected = CASES[name]
    churten.write("library/own.py", OWN_MODULE)
    assert outline(plan(churten, tasks, "--format", "json", play=HANDLER).expect(code)) == expected


def test_a_thousand_hosts_fit_on_a_screen_and_the_odd_one_shows(churten):
    inventory = "web[0001:1000] ansible_connection=local\nweb0777 port=81\n"
    tasks = """
        - {name: same, copy: {dest: "@/{{ inventory_hostname }}", content: "port={{ port | default(80) }}\\n"}}
        - {name: each, lineinfile: {path: "@/{{ inventory_hostname }}", line: "name={{ inventory_hostname }}"}}
    """
    run = plan(churten, tasks, inventory=inventory)
    run.expect(CHANGES, "and 994 more", "DIFFERENT on web0777", "+port=81", "997 more hosts", "1000 of 1000 hosts")
    assert run.stdout.count("\n") < 50


@pytest.mark.parametrize("format", ["text", "markdown", "json"])
def test_secrets_stay_out(churten, format):
    churten.write("password", "vault\n")
    churten.write("secrets.yml", f"token: {SECRET}\n")
    churten.run("vault", "encrypt", "--vault-password-file", "password", "secrets.yml").expect()
    tasks = """
        - {name: "vaulted {{ token }}", copy: {dest: @/a, content: "token={{ token }}"}}
        - {copy: {dest: "@/{{ item }}", content: "{{ item }}"}, loop: [hidden-text], no_log: true}
        - command: "true"
        - {lineinfile: {path: "@/no/{{ 'hidden' }}-text", line: x}, no_log: true}
        - {copy: {dest: @/c, content: "{{ 'hidden' }}-text"}, diff: false}
    """
    run = plan(churten, tasks, "--format", format, "-e", "@secrets.yml", "--vault-password-file", "password")
    run.expect(CHANGES, "token=")
    assert SECRET not in run.output
    assert "hidden-text" not in run.output


def test_a_hosts_text_stays_text(churten):
    churten.write("host/file", "````\n# heading <b>\x1b[2J\n")
    tasks = "- {name: '`name` <i>', copy: {dest: @/file, content: ''}}"
    markdown = plan(churten, tasks, "--format", "markdown").expect(CHANGES, "#### `` `name` <i> ``", "`````diff\n")
    assert "\x1b" not in markdown.stdout + plan(churten, tasks).expect(CHANGES, "    -# heading").stdout


def test_the_controller_stays_as_it_is(churten):
    env = {"ANSIBLE_CACHE_PLUGIN": "jsonfile", "ANSIBLE_CACHE_PLUGIN_CONNECTION": churten.directory / "host"}
    tasks = "- set_fact: {a: 1, cacheable: true}\n- fail: {}"
    plan(churten, tasks, env=env | {"ANSIBLE_RETRY_FILES_ENABLED": "1"}).expect(NO_PLAN, "1 failure")


def test_standard_output_has_only_the_plan(churten):
    run = plan(churten, "- debug: {}\n- pause: {seconds: 1}", "--format", "json", "-vvv", "--profile").expect(NO_CHANGE)
    assert json.loads(run.stdout)["complete"]


def test_there_is_no_plan_without_a_playbook_or_a_host(churten):
    churten.run("plan", "missing.yml").expect(NO_PLAN, "there is no playbook")
    plan(churten, "- nonsense: {}").expect(NO_PLAN, "nonsense")
    plan(churten, "- ping: {}", inventory="gone ansible_host=127.0.0.1 ansible_port=1\n").expect(NO_PLAN, "on gone")


def test_accounts_and_files_are_foreseen_across_become_users(churten, host):
    churten.write(
        "play.yml",
        """
        - hosts: all
          gather_facts: false
          become: true
          tasks:
            - {name: group, group: {name: shop}}
            - {name: user, user: {name: shop, group: shop}}
            - {name: copy, copy: {dest: /home/shop/app.conf, content: "port=80\\n", owner: shop, mode: "0644"}}
            - {stat: {path: /etc/new}, become_user: nobody}
            - {name: directory, file: {path: /etc/new, state: directory, group: shop}}
            - meta: reset_connection
            - {stat: {path: /etc/new}, become_user: nobody, register: after}
            - assert: {that: after.stat.gr_name == 'shop'}
        """,
    )
    arguments = ["-i", churten.write("inventory", host.inventory()), "play.yml"]
    run = churten.run("plan", "--format", "json", *arguments).expect(CHANGES)
    assert outline(run) == {"changes": "group user copy directory"}
    assert [counts["changed"] for counts in churten.playbook(*arguments).expect().recap.values()] == [4]
    churten.run("plan", *arguments).expect(NO_CHANGE)


def test_a_loop_that_travels_as_one_batch_is_foreseen(churten, host):
    churten.write(
        "play.yml",
        """
        - hosts: all
          gather_facts: false
          become: true
          tasks:
            - {name: edit, lineinfile: {path: /etc/environment, line: "{{ item }}"}, loop: [A=1, B=2]}
            - {name: user, user: {name: games, state: absent}}
            - {name: its group, group: {name: games, state: absent}}
            - {name: run, command: touch /etc/made}
            - {name: later, lineinfile: {path: /etc/made, line: "{{ item }}"}, loop: [a, b]}
        """,
    )
    run = churten.run("plan", "--format", "json", "-i", churten.write("inventory", host.inventory()), "play.yml")
    assert outline(run.expect(CHANGES, "+A=1", "+B=2")) == {"changes": "edit user", "unknown": "run later"}
