"""What the system modules promise beyond giving ansible-core's results, which `modules/` compares."""

from pathlib import Path

from harness import FIXTURES, Engine
from hosts import Host

WORKLOADS = Path(__file__).resolve().parents[1] / "benchmarks" / "workloads"
NATIVE_ONLY = {"CHURTEN_NATIVE_ONLY": "1"}


def log_calls(host: Host, *tools: str) -> None:
    """Puts a wrapper before each tool, which notes its command line in /run/calls."""
    wrapper = '#!/bin/sh\necho "${0##*/} $*" >>/run/calls\nPATH=/usr/sbin:/usr/bin exec "${0##*/}" "$@"\n'
    links = "".join(f"ln -s /opt/wrapper /usr/local/sbin/{tool}; " for tool in tools)
    host.shell(f"cat >/opt/wrapper; chmod 755 /opt/wrapper; {links} : >/run/calls", stdin=wrapper)


def test_the_workloads_need_no_python_and_settle(churten: Engine, host: Host) -> None:
    host.shell("rm -rf /usr/bin/python3* /usr/lib/python3*")
    inventory = churten.write("inventory", host.inventory())

    def counts(workload: str) -> tuple[int, int]:
        run = churten.playbook("-i", inventory, WORKLOADS / workload / "play.yml", env=NATIVE_ONLY).expect(0)
        return run.recap[host.name]["ok"], run.recap[host.name]["changed"]

    assert counts("converge") == (60, 39)
    log_calls(host, "apt-get", "apt-cache", "apt-mark", "dpkg", "dpkg-query", "usermod", "groupmod")
    assert counts("converge") == (55, 0)
    assert host.shell("cat /run/calls") == ""
    assert counts("fleet")[0] == 15


def test_secrets_stay_off_command_lines(churten: Engine, host: Host) -> None:
    log_calls(host, "useradd", "usermod", "chpasswd", "ssh-keygen")
    tasks = """
    - user: {name: ann, password: $1$salt$first}
    - user: {name: ann, password: $1$salt$second, generate_ssh_key: true, ssh_key_type: ed25519, ssh_key_passphrase: third one}
    """
    churten.tasks(tasks, host.inventory(), "--become", env=NATIVE_ONLY).expect(0)
    calls = host.shell("cat /run/calls")
    assert "useradd" in calls and "ssh-keygen" in calls
    assert not any(secret in calls for secret in ("first", "second", "third"))
    assert "ann:$1$salt$second:" in host.shell("getent shadow ann")
    assert host.shell("ssh-keygen -y -P 'third one' -f ~ann/.ssh/id_ed25519").startswith("ssh-ed25519 ")
    assert host.shell("stat -c '%U %a' ~ann/.ssh/id_ed25519 ~ann/.ssh/id_ed25519.pub") == "ann 600\nann 644"


def test_a_unit_that_fails_to_start_shows_its_journal(churten: Engine, host: Host) -> None:
    unit = "[Service]\nType=oneshot\nExecStart=/bin/sh -c 'echo the port is taken; sleep 0.2; exit 1'\n"
    host.shell("cat >/etc/systemd/system/broken.service", stdin=unit)
    run = churten.tasks("- service: {name: broken, state: started}", host.inventory(), "--become", env=NATIVE_ONLY)
    run.expect(2, "Unable to start service broken", "The last lines of its journal", "]: the port is taken")


def test_apt_trusts_a_key_and_forgets_it(churten: Engine, host: Host) -> None:
    key_id = host.shell(
        "export GNUPGHOME=$(mktemp -d); gpg -q --batch --passphrase '' --quick-generate-key demo ed25519 2>/dev/null\n"
        "gpg --armor --export >/opt/key.asc; gpg --list-keys --with-colons 2>/dev/null | grep ^pub | cut -d: -f5\n"
        "gpgconf --kill all"
    )
    tasks = f"""
    - {{apt_key: {{file: /opt/key.asc, keyring: /opt/ring.gpg}}, register: added}}
    - {{apt_key: {{id: "0x{key_id.lower()}", keyring: /opt/ring.gpg}}, register: again}}
    - {{apt_key: {{id: "{key_id}", keyring: /opt/ring.gpg, state: absent}}, register: removed}}
    - assert:
        that: [added.changed, "added.after == ['{key_id}']", not again.changed, removed.changed, "removed.after == []"]
    """
    host.shell("touch /opt/ring.gpg")
    churten.tasks(tasks, host.inventory(), "--become", env=NATIVE_ONLY).expect(0)


def test_apt_sees_a_version_that_came_in_the_second_of_its_cache(churten: Engine, host: Host) -> None:
    host.shell("mkdir /w; sh", stdin=(FIXTURES / "apt_repository.sh").read_text())
    host.shell("""
        now=$(date +%s); at() { touch -d "@$now.$1" "$2"; }
        dpkg -i /srv/demo/demo-lib_1.0.deb /srv/demo/demo-app_1.1.deb
        at 1 /var/lib/dpkg/status; apt-cache gencaches; at 5 /var/cache/apt/pkgcache.bin
        dpkg -i /srv/demo/demo-app_2.0.deb; at 9 /var/lib/dpkg/status
    """)
    tasks = "- apt: {name: demo-app=1.1, allow_downgrade: true}"
    churten.tasks(tasks, host.inventory(), "--become", env=NATIVE_ONLY).expect(0)
    assert host.shell("dpkg-query -W demo-app").split() == ["demo-app", "1.1"]


def test_a_source_that_cannot_be_read_is_taken_back(churten: Engine, host: Host) -> None:
    task = "- apt_repository: {repo: 'deb [trusted=yes] file:/nowhere ./', update_cache_retries: 1}"
    churten.tasks(task, host.inventory(), "--become", env=NATIVE_ONLY).expect(2, "Failed to update apt cache")
    assert host.shell("ls -A /etc/apt/sources.list.d") == ""


def test_packages_and_services_are_listed(churten: Engine, shared_host: Host) -> None:
    version = shared_host.shell("dpkg-query -W -f '${Version}' cron")
    tasks = f"""
    - package_facts:
    - service_facts:
    - assert:
        that:
          - ansible_facts.packages.cron | map(attribute='version') == ['{version}']
          - ansible_facts.services['cron.service'] == dict(name='cron.service', state='running', status='enabled', source='systemd')
          - ansible_facts.services['getty@.service'].state == 'unknown'
    """
    churten.tasks(tasks, shared_host.inventory(), "--become", env=NATIVE_ONLY).expect(0)


def test_stat_tells_the_type_that_a_file_has_now(churten: Engine, host: Host) -> None:
    tasks = """
        - {copy: {dest: "/tmp/a: b", content: "marked words\\n"}}
        - {stat: {path: "/tmp/a: b"}, register: first}
        - {copy: {dest: "/tmp/a: b", content: "#!/bin/sh\\necho é\\n"}}
        - {stat: {path: "/tmp/a: b"}, register: second}
        - {copy: {dest: /etc/magic, content: "0 string marked special\\n!:mime text/x-special\\n"}}
        - {copy: {dest: "/tmp/{{ item }}", content: "marked words\\n"}, loop: [plain, é]}
        - {stat: {path: "/tmp/{{ item }}"}, loop: [plain, é], register: later}
        - assert:
            that:
              - (first.stat.mimetype, first.stat.charset) == ('text/plain', 'us-ascii')
              - (second.stat.mimetype, second.stat.charset) == ('text/x-shellscript', 'utf-8')
              - later.results | map(attribute='stat.mimetype') | list == ['text/x-special'] * 2
    """
    churten.tasks(tasks, host.inventory(), "--become", env=NATIVE_ONLY).expect()
