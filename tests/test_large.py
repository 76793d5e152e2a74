"""Memory stays in proportion to output, and out of all proportion to files."""

import os

import pytest
from harness import Engine, Sshd

# `LARGE_FILE_MIB=2048` is the full-size check; the default shows the same and is quick.
FILE_MIB = int(os.getenv("LARGE_FILE_MIB", "200"))


@pytest.mark.parametrize("line_length", [2, 100])
def test_200_mb_of_output_registers_in_under_four_times_that(churten: Engine, line_length: int) -> None:
    tasks = f"""
        - shell: yes {"x" * (line_length - 1)} | head -c 200000000
          register: large
        - assert: {{that: large.stdout | length == 199999999}}
    """
    assert churten.tasks(tasks).expect().peak_mib < 4 * 200_000_000 / 2**20


def test_the_lines_of_a_long_output_are_all_there(churten: Engine) -> None:
    tasks = """
        - {command: seq 100000, register: long}
        - assert:
            that:
              - long.stdout_lines | length == 100000 and long.stdout_lines[-1] == '100000'
              - long.stdout_lines + ['end'] == long.stdout.splitlines() + ['end']
    """
    churten.tasks(tasks).expect()


def test_copy_and_fetch_stream(churten: Engine, sshd: Sshd) -> None:
    files = [churten.directory / "large", sshd.home / "large", churten.directory / "fetched"]
    with files[0].open("wb") as file:
        file.seek(FILE_MIB << 20)
        file.write(b"end")
    tasks = """
        - copy: {src: large, dest: ~/large}
        - fetch: {src: ~/large, dest: fetched, flat: true}
        - {shell: "awk '/VmHWM/ { print $2 }' /proc/$PPID/status", register: agent_kib}
        - assert: {that: agent_kib.stdout | int < 100 * 1024}
    """
    try:
        running = churten.start_tasks(tasks, sshd.inventory(ansible_ssh_args="-o Compression=no"))
        assert 0 < running.finish(600).expect().peak_mib < 100
        assert files[2].stat().st_size == files[0].stat().st_size
    finally:
        for path in files:
            path.unlink(missing_ok=True)
