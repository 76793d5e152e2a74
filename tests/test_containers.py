"""The docker and podman connections, through a stand-in command that enters a test host."""

import os

import pytest
from harness import Engine
from hosts import LAB, TESTHOST, Host

STAND_IN = """
    #!/bin/bash
    echo "$*" >>calls
    while [[ $1 != exec ]]; do shift; done
    shift
    user=root directory=/ variables=()
    while [[ $1 == -* ]]; do
      case $1 in
        -u) user=$2; shift ;;
        -w) directory=$2; shift ;;
        -e) variables+=("$2"); shift ;;
      esac
      shift
    done
    [[ $1 == box ]] || { echo "Error: No such container: $1" >&2; exit 1; }
    exec TESTHOST enter NUMBER runuser -u "$user" -- env -C "$directory" "${variables[@]}" "${@:2}"
"""

SETTINGS = {
    "docker": """
        ansible_connection: community.docker.docker
        ansible_docker_extra_args: --context lab
        ansible_docker_extra_env: {COLOUR: deep red}
        ansible_docker_working_dir: /srv
    """,
    "podman": """
        ansible_connection: containers.podman.podman
        ansible_podman_extra_args: --context lab
        ansible_podman_extra_env: {COLOUR: deep red}
        ansible_podman_working_directory: /srv
    """,
}


@pytest.mark.parametrize("program", SETTINGS)
def test_a_container(churten: Engine, shared_host: Host, program: str) -> None:
    script = STAND_IN.replace("TESTHOST", str(TESTHOST)).replace("NUMBER", str(shared_host.number))
    path = f"{churten.write(f'bin/{program}', script, 0o755).parent}:{os.environ['PATH']}"
    churten.write("group_vars/all.yml", SETTINGS[program])
    tasks = """
        - {shell: 'echo "$(id -un) $PWD $COLOUR"', register: plain}
        - {command: id -un, become: true, register: become}
        - {raw: "id -un; exit 255", register: raw, ignore_errors: true}
        - assert:
            that:
              - plain.stdout == 'deploy /srv deep red'
              - become.stdout == 'root'
              - raw.stdout_lines == ['deploy'] and raw.rc == 255
    """
    inventory = "web ansible_host=box ansible_user=deploy\ngone\n"
    run = churten.tasks(tasks, inventory, env={"PATH": path, "LAB": LAB}).expect(4, "No such container: gone")
    assert (run.recap["web"]["ok"], run.recap["web"]["failed"], run.recap["gone"]["unreachable"]) == (4, 0, 1), (
        run.output
    )
    assert (churten.directory / "calls").read_text().startswith("--context lab exec")
