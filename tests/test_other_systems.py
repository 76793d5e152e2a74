"""What Red Hat, BusyBox and arm64 hosts are promised beyond ansible-core's results, which `modules/` compares."""

import re
from collections.abc import Iterator
from pathlib import Path

import hosts
import pytest
import roots
from conftest import require_root, require_slow
from harness import FIXTURES, Engine
from harness.engine import FAILED
from hosts import Host

NATIVE_ONLY = {"CHURTEN_NATIVE_ONLY": "1"}
ARM64_EXECUTABLE = re.compile(rb"\x7fELF\x02\x01\x01.{11}\xb7\x00", re.DOTALL)


@pytest.fixture(scope="module", params=["rocky", "fedora"])
def red_hat(request: pytest.FixtureRequest) -> Iterator[Host]:
    require_root()
    if request.param in roots.SLOW:
        require_slow()
    with roots.host_for(request.param) as host:
        host.shell("sh", stdin=(FIXTURES / "rpm_repository.sh").read_text())
        yield host


def test_dnf_is_not_started_when_there_is_nothing_to_do(churten: Engine, red_hat: Host) -> None:
    tasks = """
    - package: {name: [demo-app-1.10, demo-mailer]}
      register: installed
    - assert:
        that: "installed.results | sort == ['Installed: demo-'] | product(names) | map('join') | list"
      vars: {names: [app-1.10-1.noarch, lib-1.0-1.noarch, mailer-1.0-1.noarch]}
    """
    churten.tasks(tasks, red_hat.inventory(), env=NATIVE_ONLY).expect(0)
    tasks = """
    - dnf: {name: [demo-app, demo-lib-1.0, /etc/demo-mailer]}
    - yum: {name: demo-app-1.10-1.noarch, state: installed}
    - package: {name: [demo-rival, missing], state: absent}
    """
    red_hat.shell("rm -f /var/log/dnf*.log")
    run = churten.tasks(tasks, red_hat.inventory("host"), env=NATIVE_ONLY).expect(0)
    assert (run.recap["host"]["ok"], run.recap["host"]["changed"]) == (3, 0)
    assert red_hat.shell("find /var/log -name 'dnf*.log'") == ""


def test_a_package_without_a_signature_is_refused(churten: Engine, red_hat: Host) -> None:
    task = "- dnf: {name: /srv/demo/demo-old-1.0.rpm, disable_gpg_check: %s}"
    churten.tasks(task % "false", red_hat.inventory(), env=NATIVE_ONLY).expect(FAILED)
    assert red_hat.shell("rpm -qa demo-old") == ""
    churten.tasks(task % "true", red_hat.inventory(), env=NATIVE_ONLY).expect(0)
    assert red_hat.shell("rpm -qa demo-old") == "demo-old-1.0-1.noarch"


def test_what_needs_a_package_goes_with_it_only_where_ansible_lets_it(churten: Engine, red_hat: Host) -> None:
    tasks = """
    - dnf: {name: demo-app-1.10}
    - {dnf: {name: demo-app, state: latest, disablerepo: "*"}, register: without_repositories}
    - {dnf: {name: demo-lib, state: absent}, register: unasked, ignore_errors: true}
    - dnf: {name: demo-lib, state: absent, allowerasing: true}
    - assert:
        that:
          - without_repositories is not changed
          - unasked.failed == (ansible_facts.pkg_mgr == 'dnf5')
    """
    churten.tasks(tasks, red_hat.inventory(), env=NATIVE_ONLY).expect(0)
    assert red_hat.shell("rpm -qa demo-app demo-lib") == ""


def test_alpine_needs_no_python(churten: Engine) -> None:
    require_root()
    require_slow()
    tasks = """
    - setup: {gather_subset: min}
    - group: {name: ops, gid: 2000}
    - user: {name: ann, groups: ops, password: $1$a$b, shell: /bin/sh}
    - service: {name: demo, state: started, enabled: true}
    - service_facts:
    - assert:
        that:
          - ansible_facts.os_family == 'Alpine'
          - ansible_facts.services.demo == dict(name='demo', runlevels=['default'], state='started', source='openrc')
    """
    with roots.host_for("alpine") as host:
        host.shell("mkdir /w; rm -r /usr/bin/python3*; sh", stdin=(FIXTURES / "alpine.sh").read_text())
        runs = [churten.tasks(tasks, host.inventory("host"), env=NATIVE_ONLY).expect(0) for _ in range(2)]
        assert [run.recap["host"]["changed"] for run in runs] == [3, 0]
        assert host.shell("grep ^ops: /etc/group; cat /w/calls") == "ops:x:2000:ann\nstart"


@pytest.mark.skipif(not hosts.EMULATOR, reason="`lab/test-other-hosts arm64` runs it")
def test_the_arm64_agent_serves_other_users_and_jobs(churten: Engine, host: Host) -> None:
    tasks = """
    - setup:
    - {command: id -u, become: true, register: who}
    - {command: id -un, become: true, become_user: nobody, register: other}
    - {command: echo done, async: 20, poll: 1, register: job}
    - assert:
        that: [ansible_facts.architecture == 'aarch64', who.stdout == '0', other.stdout == 'nobody', job.stdout == 'done']
    """
    churten.tasks(tasks, host.inventory(), env=NATIVE_ONLY).expect(0)
    assert host.shell("ls ~deploy/.ansible/churten").startswith("agent-aarch64-")


def test_a_build_without_a_hosts_agent_says_once_how_to_get_it(churten: Engine) -> None:
    if ARM64_EXECUTABLE.search(churten.program.read_bytes()):
        pytest.skip("this build has the arm64 agent")
    uname = churten.write("bin/uname", "#!/bin/sh\necho Linux aarch64\n", 0o755)
    inventory = "one ansible_connection=local\ntwo ansible_connection=local\n"
    path = f"{churten.directory / Path(uname).parent}:{churten.environment['PATH']}"
    run = churten.tasks("[ping: {}, ping: {}]", inventory, env={"PATH": path}).expect(0)
    assert run.output.count("CHURTEN_AGENT_AARCH64") == 1
    assert [counts["ok"] for counts in run.recap.values()] == [2, 2]
