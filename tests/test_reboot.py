"""`reboot`, with a stand-in for `shutdown` that restarts sshd and changes the mark of the boot."""

from harness import Engine
from hosts import Host

TASK = """
    - reboot: {boot_time_command: cat /run/boot, search_paths: /opt, msg: it's time, pre_reboot_delay: 150, reboot_timeout: %d}
      become: true
    - ping:
"""


def install_shutdown(host: Host, script: str) -> None:
    host.shell("echo 1 >/run/boot; cat >/opt/shutdown; chmod +x /opt/shutdown", stdin=f"#!/bin/sh\n{script}\n")


def test_waits_for_the_new_boot(churten: Engine, shared_host: Host) -> None:
    restart = "systemctl stop ssh; echo 2 >/run/boot; sleep 1; systemctl start ssh"
    install_shutdown(shared_host, f"printf '%s|' \"$@\" >/run/asked; systemd-run -q sh -c '{restart}'")
    run = churten.tasks(TASK % 60, shared_host.inventory()).expect(0)
    assert run.recap[shared_host.name]["changed"] == 1
    assert shared_host.shell("cat /run/asked /run/boot") == "-r|2|it's time|2"


def test_a_host_that_stays_up_times_out(churten: Engine, shared_host: Host) -> None:
    install_shutdown(shared_host, "true")
    churten.tasks(TASK % 1, shared_host.inventory()).expect(2, "Timed out waiting for last boot time check (timeout=1)")


def test_the_controller_is_never_rebooted(churten: Engine) -> None:
    churten.tasks("- reboot: {reboot_command: /bin/false}").expect(2, "would reboot the controller")
