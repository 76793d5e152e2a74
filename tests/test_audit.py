"""Native modules leave Ansible's entry in the host's log, and no secret."""

from harness import Engine
from hosts import Host


def entries(host: Host, *filters: str) -> str:
    return host.shell(f"journalctl --sync; journalctl --no-pager --all {' '.join(filters)} | grep ansible- || true")


def test_an_entry_names_the_module_and_its_arguments(engine: Engine, shared_host: Host) -> None:
    tasks = """
        - {ansible.builtin.file: {dest: /tmp/first, state: touch}}
        - {shell: echo second, vars: {ansible_syslog_facility: LOG_LOCAL3, ansible_target_log_info: ticket-7}}
    """
    engine.tasks(tasks, shared_host.inventory()).expect()
    (line,) = entries(shared_host, "-t ansible-ansible.builtin.file").splitlines()
    assert all(part in line for part in (": Invoked with ", " path=/tmp/first", " recurse=False", " owner=None"))
    (line,) = entries(shared_host, "SYSLOG_FACILITY=19", "PRIORITY=6").splitlines()
    assert " ansible-ansible.legacy.command[" in line
    assert "ticket-7 Invoked with " in line and "_raw_params=echo second" in line


def test_no_secret_is_logged(churten: Engine, shared_host: Host) -> None:
    churten.write("password", "key")
    churten.write("vault.yml", "vaulted: 'plum,\"plum\\plum'\n")
    churten.run("vault", "encrypt", "--vault-password-file", "password", "vault.yml").expect()
    tasks = """
        - {command: echo plum, no_log: true}
        - {command: echo plum, vars: {ansible_no_target_syslog: true}}
        - {copy: {dest: /tmp/copied, content: plum}}
        - {user: {name: deploy, password: plum}, check_mode: true, become: true}
        - {command: {argv: [echo, "before {{ vaulted }} after"]}}
        - {find: {paths: /tmp, patterns: "{{ vaulted }}"}}
        - {command: "echo https://me:plum@example.test/path"}
        - {uri: {url: "http://localhost:1", headers: {Authorization: plum}}, failed_when: false}
        - {expect: {command: "true", responses: {Password: plum}}}
    """
    churten.tasks(tasks, shared_host.inventory(), "-e", "@vault.yml", "--vault-password-file", "password").expect()
    logged = entries(shared_host)
    assert "plum" not in logged
    assert all(part in logged for part in ("dest=/tmp/copied", "before $REDACTED$ after", "@example.test/path"))
