"""However a task is stopped, and whatever started `dpkg`, the package ends up installed."""

import os
import signal

import pytest
from harness import Engine, wait_until
from hosts import Host

# The package's script waits until it is told to go on, and then prints, which a closed pipe would make fatal.
BUILD = r"""
    dpkg --purge slow; rm -rf /tmp/slow /tmp/configuring /tmp/go
    mkdir -p /tmp/slow/DEBIAN; cd /tmp/slow
    printf 'Package: slow\nVersion: 1\nArchitecture: all\nMaintainer: nobody\nDescription: slow\n' >DEBIAN/control
    printf '#!/bin/sh -e\ntouch /tmp/configuring\nuntil [ -e /tmp/go ]; do sleep 0.1; done\necho done\n' >DEBIAN/postinst
    chmod 755 DEBIAN/postinst; dpkg-deb -b . /tmp/slow.deb
"""
INSTALL = """
    from ansible.module_utils.basic import AnsibleModule
    module = AnsibleModule({})
    module.run_command("dpkg -i /tmp/slow.deb", check_rc=True)
    module.exit_json(changed=True)
"""
TASKS = {
    "apt": "apt: {deb: /tmp/slow.deb}",
    "shell": "shell: dpkg -i /tmp/slow.deb; sleep 600",
    "script": "script: install.sh",
    "python": "install: {}",
    "async": "command: dpkg -i /tmp/slow.deb, async: 5, poll: 1",
}
CASES = [
    ("apt", "timeout"),
    ("shell", "timeout"),
    ("shell", "SIGKILL"),
    ("script", "SIGINT"),
    ("python", "SIGINT"),
    ("python", "lost connection"),
    ("async", "time limit"),
]


@pytest.mark.parametrize(("task", "stop"), CASES)
def test_dpkg_finishes(churten: Engine, shared_host: Host, task: str, stop: str) -> None:
    host = shared_host
    host.shell(BUILD)
    churten.write("library/install.py", INSTALL)
    churten.write("install.sh", "#!/bin/sh\ndpkg -i /tmp/slow.deb\n")
    timeout = 10 if stop == "timeout" else 0
    running = churten.start_tasks(f"- ping:\n- {{{TASKS[task]}, timeout: {timeout}}}", host.inventory(), "-b")
    wait_until(lambda: host.shell("ls /tmp/configuring", check=False), "dpkg configures", seconds=120)
    if stop == "SIGINT":
        running.signal(signal.SIGINT)
    elif stop == "SIGKILL":
        os.kill(running.process.pid, signal.SIGKILL)
    elif stop == "lost connection":
        host.shell("kill $(pgrep -u deploy -x sshd)")
    assert running.finish().code != 0

    # Longer than agents wait for anything else.
    host.shell("sleep 6; touch /tmp/go")
    wait_until(lambda: not host.shell("pgrep 'dpkg|sleep|churten'", check=False), "nothing is left running")
    assert host.shell("dpkg-query -Wf '${db:Status-Status}' slow") == "installed"


def test_a_local_transaction_outlives_the_controller(churten: Engine) -> None:
    churten.write("useradd", "#!/bin/sh\ntouch begun\nsleep 7\necho done\ntouch finished\n", mode=0o755)
    running = churten.start_tasks("- command: ./useradd")
    wait_until((churten.directory / "begun").exists, "it runs")
    running.signal(signal.SIGINT)
    running.finish()
    wait_until((churten.directory / "finished").exists, "it has finished")
