"""The items of a loop go to a host together, and give what they would give one by one.

With CASES_ENGINE=oracle, ansible-core runs the plays that assert their own results.
"""

import re
import signal
import tarfile

import pytest
from harness import Engine, Run, Sshd, wait_until
from hosts import LAB, Host

COUNTER = """
    from ansible.module_utils.basic import AnsibleModule

    module = AnsibleModule({"n": {"type": "int"}, "is_fact": {"type": "bool"}})
    facts = {"ansible_facts": {"so_far": module.params["n"]}} if module.params["is_fact"] else {}
    module.exit_json(n=module.params["n"], **facts)
"""

INDEPENDENT = {
    "native": "command: 'echo {{ item }}'",
    "python": "counter: {n: '{{ item }}'}",
    "copy": "copy: {content: '{{ item }}', dest: '/tmp/copy{{ item }}'}",
    "template": "template: {src: item.j2, dest: '/tmp/template{{ item }}'}",
    "with become": "file: {path: '/root/made{{ item }}', state: directory}, become: true",
    "some skipped": "ping: {}, when: item is odd",
    "some failing": "command: 'test {{ item }} != 2', ignore_errors: true",
    "judged by its own result": "command: 'echo {{ item }}', register: it, changed_when: it.stdout == '2'",
    "retried until it succeeds": "apt: {name: bash}, become: true, register: it, until: it is succeeded",
    "unarchive on the host": "unarchive: {src: /tmp/small.tar, dest: /tmp, remote_src: true}",
    "unarchive that is done": "unarchive: {src: small.tar, dest: /tmp, creates: /etc}",
    "judged through variables": "ping: {}, register: it, failed_when: bad, vars: {bad: '{{ [it] | select(\"failed\") | list != [] }}'}",
    "package, without facts": "package: {name: bash}, become: true",
    "service, without facts": "service: {name: ssh, state: started}, become: true",
    "a lookup of a file": "ping: {data: \"{{ lookup('file', 'item.j2') | length }}\"}",
}

DEPENDENT = {
    "the registered result": """
        - shell: echo $(( {{ sums.stdout | default(0) }} + {{ item }} ))
          loop: [1, 2, 3, 4, 5, 6]
          register: sums
        - assert: {that: "sums.results[-1].stdout == '21'"}
    """,
    "a condition on the result, through a variable": """
        - shell: echo {{ item }} >> /tmp/until-three; echo {{ item }}
          loop: [1, 2, 3, 4, 5]
          register: last
          when: goes_on
          vars: {goes_on: "{{ last is not defined or last is not skipped and last.stdout != '3' }}"}
        - {command: cat /tmp/until-three, register: seen}
        - assert: {that: "seen.stdout_lines == ['1', '2', '3']"}
    """,
    "_task": """
        - command: echo {{ _task.result.stdout | default('') }}{{ item }}
          loop: [a, b, c]
          register: joined
        - assert: {that: "joined.results[-1].stdout == 'abc'"}
    """,
    "facts of a native module": """
        - getent: {database: passwd, key: "{{ item }}"}
          loop: [root, daemon, bin]
          when: "'daemon' not in ansible_facts.getent_passwd | default({})"
          register: found
        - assert: {that: "found.results | select('skipped') | map(attribute='item') | list == ['bin']"}
    """,
    "facts of a Python module": """
        - counter: {n: "{{ ansible_facts.so_far | default(0) + item }}", is_fact: true}
          loop: [1, 2, 3, 4, 5, 6]
        - assert: {that: ansible_facts.so_far == 21}
    """,
    "break_when": """
        - shell: echo {{ item }} >> /tmp/broken-off
          loop: [1, 2, 3]
          loop_control: {break_when: item == 2}
        - {command: cat /tmp/broken-off, register: seen}
        - assert: {that: "seen.stdout_lines == ['1', '2']"}
    """,
    "a lookup that runs a program once": """
        - ping: {data: "{{ lookup('pipe', 'echo x >> calls; wc -l < calls') }}"}
          loop: [a, b, c, d, e]
          register: counted
        - assert: {that: "counted.results | map(attribute='ping') | join == '12345'"}
    """,
    "the clock": """
        - shell: sleep 0.3; echo {{ now().timestamp() }}
          loop: [1, 2]
          register: stamps
        - assert: {that: "stamps.results[1].stdout | float - stamps.results[0].stdout | float >= 0.3"}
    """,
    "the retries of an earlier item": """
        - shell: |
            echo {{ item }} >> /tmp/tries
            [ {{ item }} != 5 ] && [ $(grep -c {{ item }} /tmp/tries) -gt {{ 1 - item % 2 }} ]
          loop: [1, 2, 3, 4, 5, 7]
          register: tried
          until: tried is success
          retries: 2
          delay: 0
          ignore_errors: true
        - {command: cat /tmp/tries, register: seen}
        - assert:
            that:
              - seen.stdout_lines | join == '1223445557'
              - tried.results | map(attribute='attempts') == [1, 2, 1, 2, 2, 1]
    """,
    "the names of variables": """
        - {command: "echo {{ item }}", loop: [a, b, c], register: first, when: "query('varnames', '^first$') == []"}
        - assert: {that: "first.results | select('changed') | map(attribute='item') == ['a']"}
    """,
    "the time at which a template is rendered": """
        - template: {src: time.j2, dest: "/tmp/time{{ item }}", validate: "sh -c 'sleep 0.3' %s"}
          loop: [1, 2]
        - {command: cat /tmp/time1 /tmp/time2, register: stamps}
        - assert: {that: "stamps.stdout_lines[1] | float - stamps.stdout_lines[0] | float >= 0.3"}
    """,
    "a judgement that runs a program": """
        - command: date +%s%N
          loop: [1, 2]
          register: stamps
          changed_when: lookup('pipe', 'sleep 0.1; date +%s%N >> judged') == ''
        - assert: {that: "stamps.results[1].stdout | int > lookup('file', 'judged').split()[0] | int"}
    """,
    "what sudo reads at each login": """
        - shell: umask; echo 'Defaults umask=00{{ item }}' > /etc/sudoers.d/umask
          loop: [23, 26, 27, 77, 22]
          become: true
          register: staged
        - assert: {that: "staged.results | map(attribute='stdout') | map('int') | list == [22, 23, 26, 27, 77]"}
    """,
    "another user for each item": """
        - {command: id -un, become: true, become_user: "{{ item }}", loop: [root, root, daemon, root], register: who}
        - assert: {that: "who.results | map(attribute='stdout') | list == who.results | map(attribute='item') | list"}
    """,
    "a file that an earlier item has fetched": """
        - fetch: {src: "/etc/{{ item }}", dest: first, flat: true}
          loop: [missing, hostname, hosts, passwd]
          when: (playbook_dir ~ '/first') is not exists
          ignore_errors: true
        - fetch: {src: "/etc/{{ item }}", dest: "{{ playbook_dir }}/both/", flat: true}
          loop: [hosts, passwd, group]
          when: item == 'hosts' or (playbook_dir ~ '/both/hosts') is exists
        - assert: {that: ["lookup('file', 'first') == 'testhost'", "query('fileglob', 'both/*') | length == 3"]}
    """,
    "what an earlier item has unpacked": """
        - file: {path: /tmp/once, state: directory}
        - unarchive: {src: small.tar, dest: /tmp/once, creates: "{{ item }}"}
          loop: ["~", /tmp/once/packed, /tmp/once/packed, $HOME]
          register: unpacked
        - assert: {that: "unpacked.results | map(attribute='skipped', default=false) == [true, false, true, false]"}
    """,
    "a file too large to go with its request": """
        - copy: {content: "{{ 'x' * item }}", dest: /tmp/overwritten}
          loop: [1, 100000, 2, 200000, 3]
        - {stat: {path: /tmp/overwritten}, register: last}
        - assert: {that: last.stat.size == 3}
    """,
}

# `share` is one directory on the controller and on the host. Each item adds to its `log`, and must see what is there.
LOG = "lookup('file', 'share/log')"
APPEND = "shell: 'echo -n {{ item }} >> /srv/share/log'"
SHARED_STORAGE = {
    "a lookup": (f'shell: "echo {{{{ {LOG} }}}}{{{{ item }}}} > /srv/share/log"', "0123"),
    "a module that says when it changes": (
        f'copy: {{content: "{{{{ {LOG} }}}}{{{{ item }}}}", dest: /srv/share/log}}',
        "0123",
    ),
    "a script's source": ("script: share/log.sh", "0abb"),
    "an included template": ("template: {src: including.j2, dest: /srv/share/log}", "0123"),
    "a test of a file": (f"{APPEND}, when: \"query('fileglob', 'share/*') and {LOG} | length < 3\"", "012"),
    "a judgement behind a variable": (
        f'{APPEND}, failed_when: late, vars: {{late: "{{{{ {LOG}[-1] != item | string }}}}"}}',
        "0123",
    ),
    "a judgement in one branch": (
        f'{APPEND}, failed_when: "item == 2 and vars.log != \'012\'", vars: {{log: "{{{{ {LOG} }}}}"}}',
        "0123",
    ),
    "a judgement by a named test": (
        "shell: 'touch /srv/share/{{ item }}', failed_when: \"[playbook_dir ~ '/share/' ~ (item + 1)] | select('exists') | list != []\"",
        "0",
    ),
}


@pytest.fixture(autouse=True)
def project(churten: Engine) -> None:
    churten.write("library/counter.py", COUNTER)
    churten.write("item.j2", "Item {{ item }}\n")
    churten.write("time.j2", "{{ template_run_date.timestamp() | string }}\n")
    churten.write("including.j2", "{% include 'share/log' %}{{ item }}")
    with tarfile.open(churten.directory / "small.tar", "w") as archive:
        archive.add(churten.write("packed", "content"), "packed")


def requests(run: Run) -> list[str]:
    return re.findall(r"^<\w+> ((?:EXEC (?:native|Python|\d)|PUT|FETCH|MAKE).*)", run.stdout, re.MULTILINE)


def test_independent_items_go_together_and_print_the_same(churten: Engine, shared_host: Host) -> None:
    def tasks(control: str) -> str:
        return "".join(f"- {{{task}, loop: [1, 2, 3, 4], loop_control: {control}}}\n" for task in INDEPENDENT.values())

    churten.tasks("- copy: {src: small.tar, dest: /tmp}\n" + tasks("{}"), shared_host.inventory()).expect()
    sent = requests(churten.tasks(tasks("{}"), shared_host.inventory(), "-vvv").expect())
    # A batch that takes seconds is cut in two, so only the first request of each task is sure.
    assert sent.count("EXEC 4 modules in a row") == len(INDEPENDENT) - 1, sent
    together, alone = (churten.tasks(tasks(it), shared_host.inventory()).expect() for it in ("{}", "{pause: 0.001}"))
    varying = r'"(delta|start|end)": "[^"]*"|loop_control: .*|\^+'
    assert re.sub(varying, "", together.output) == re.sub(varying, "", alone.output)


@pytest.mark.parametrize("tasks", DEPENDENT.values(), ids=DEPENDENT)
def test_an_item_sees_what_came_before(engine: Engine, shared_host: Host, tasks: str) -> None:
    engine.tasks(tasks, shared_host.inventory()).expect()


@pytest.mark.parametrize(("task", "log"), SHARED_STORAGE.values(), ids=SHARED_STORAGE)
def test_an_item_sees_what_earlier_ones_wrote_to_shared_storage(engine: Engine, shared_host: Host, task, log) -> None:
    script = "cd /srv/share; printf a >> log; echo 'printf b >> /srv/share/log' > log.sh"
    shared_host.shell("rm -rf /srv/share; mkdir /srv/share; cd /srv/share; printf 0 > log; cat > log.sh", stdin=script)
    shared_host.shell("chown -R deploy /srv/share")
    (engine.directory / "share").symlink_to(LAB / shared_host.name / "upper/srv/share")
    engine.tasks(f"- {{{task}, loop: [1, 2, 3]}}", shared_host.inventory()).expect()
    assert shared_host.shell("cat /srv/share/log") == log


def test_a_host_that_is_the_controller_gets_one_item_at_a_time(engine: Engine, sshd: Sshd) -> None:
    note = engine.write("note", "0")
    tasks = f"""
        - copy: {{content: "{{{{ lookup('file', '{note}') }}}}{{{{ item }}}}", dest: {note}}}
          loop: [1, 2, 3]
    """
    engine.tasks(tasks, sshd.inventory()).expect()
    assert note.read_text() == "0123"


def test_a_directory_takes_one_request_for_its_files(churten: Engine, shared_host: Host) -> None:
    for number in range(20):
        churten.write(f"tree/{number % 3}/{number}", str(number))
    run = churten.tasks("- copy: {src: tree/, dest: /tmp/tree}", shared_host.inventory(), "-vvv").expect()
    assert requests(run) == ["EXEC 20 modules in a row"]
    assert shared_host.shell("cat /tmp/tree/*/* | wc -c") == "30"


def test_a_small_file_is_fetched_with_its_status(churten: Engine, shared_host: Host) -> None:
    for content in [r"one\377", "two"]:
        shared_host.shell(f"printf '{content}' > /tmp/to-fetch")
        tasks = "- fetch: {src: /tmp/to-fetch, dest: here, flat: true}"
        assert len(requests(churten.tasks(tasks, shared_host.inventory(), "-vvv").expect(0, "changed=1"))) == 1
        assert (churten.directory / "here").read_bytes() == {"two": b"two"}.get(content, b"one\xff")


def test_a_file_that_keeps_changing_is_fetched_under_become(engine: Engine, shared_host: Host) -> None:
    tasks = """
        - {fetch: {src: /proc/sys/kernel/random/uuid, dest: here, flat: true}, become: true, register: it}
        - assert: {that: [it.changed, it.checksum == it.remote_checksum, "lookup('file', 'here') | length == 36"]}
    """
    engine.tasks(tasks, shared_host.inventory()).expect()


def test_the_first_file_that_fails_ends_a_directory(churten: Engine, shared_host: Host) -> None:
    for name, content in {"a": "good", "b": "bad", "c": "good"}.items():
        churten.write(f"tree/{name}", content)
    churten.tasks("- copy: {src: tree/, dest: /tmp/valid, validate: grep good %s}", shared_host.inventory()).expect(2)
    assert shared_host.shell("ls /tmp/valid") == "a"


def test_items_that_were_in_flight_are_never_sent_again(churten: Engine, shared_host: Host) -> None:
    tasks = """
        - shell: echo {{ item }} >> /tmp/in-flight; [ {{ item }} != 2 ] || kill -9 $PPID
          loop: [1, 2, 3]
    """
    run = churten.tasks(tasks, shared_host.inventory()).expect(4)
    assert run.stdout.count('"unreachable": true') >= 2
    assert shared_host.shell("cat /tmp/in-flight").split() == ["1", "2"]


def test_an_interrupt_stops_the_items_that_are_waiting(churten: Engine, shared_host: Host) -> None:
    tasks = "- {shell: 'touch /tmp/begun{{ item }}; sleep 600', loop: [1, 2]}"
    running = churten.start_tasks(tasks, shared_host.inventory())
    wait_until(lambda: shared_host.shell("ls /tmp/begun1", check=False), "the first item runs")
    running.signal(signal.SIGINT)
    running.finish().expect(99)
    wait_until(lambda: not shared_host.shell("pgrep churten-agent", check=False), "the agent has ended")
    assert shared_host.shell("ls /tmp/begun*") == "/tmp/begun1"
