"""A write that fails leaves the old file whole, and `fetch` stays inside its destination."""

import signal
from pathlib import Path

import pytest
from harness import Engine, wait_until
from hosts import Host

WRITES = {
    "copy": "copy: {content: '{{ \"x\" * 300000 }}', dest: /w/conf, %s}",
    "template": "template: {src: big.j2, dest: /w/conf, %s}",
    "lineinfile": "lineinfile: {path: /w/conf, line: '{{ \"x\" * 300000 }}', %s}",
    "blockinfile": "blockinfile: {path: /w/conf, block: '{{ \"x\" * 300000 }}', %s}",
    "replace": "replace: {path: /w/conf, regexp: old, replace: '{{ \"x\" * 300000 }}', %s}",
}


@pytest.fixture
def small_disk(shared_host: Host, churten: Engine) -> Host:
    """/w holds 128 KiB, and in it the file `conf`."""
    churten.write("big.j2", '{{ "x" * 300000 }}')
    shared_host.shell(
        "umount -l /w/conf /w || true; mkdir -p /w; mount -t tmpfs -o size=128k small /w; echo old >/w/conf"
    )
    return shared_host


def as_root(host: Host) -> str:
    return host.inventory(ansible_user="root")


@pytest.mark.parametrize(
    ("option", "phrase"),
    [("", "No space left on device"), ("validate: false %s", "failed to validate")],
    ids=["full disk", "failed validate"],
)
def test_a_failed_write_leaves_the_old_file(churten: Engine, small_disk: Host, option: str, phrase: str) -> None:
    tasks = "".join(f"- {write % option}\n  ignore_errors: true\n" for write in WRITES.values())
    run = churten.tasks(tasks, as_root(small_disk)).expect(0, phrase)
    assert run.recap[small_disk.name]["ignored"] == len(WRITES)
    assert small_disk.shell("ls -A /w; cat /w/conf") == "conf\nold"


def test_an_unknown_owner_fails_before_the_write(churten: Engine, small_disk: Host) -> None:
    churten.tasks("- copy: {content: new, dest: /w/conf, owner: nobody-at-all}", as_root(small_disk)).expect(
        2, "chown failed"
    )
    assert small_disk.shell("ls -A /w; cat /w/conf") == "conf\nold"


def test_a_killed_run_leaves_the_old_file(churten: Engine, small_disk: Host) -> None:
    task = "- copy: {content: new, dest: /w/conf, validate: \"sh -c 'echo $$ >/run/validating; exec sleep 60' %s\"}"
    running = churten.start_tasks(task, as_root(small_disk))
    wait_until(lambda: small_disk.shell("cat /run/validating", check=False), "the write has begun")
    running.signal(signal.SIGKILL)
    running.finish()
    wait_until(lambda: not small_disk.shell("ls /proc/$(cat /run/validating)", check=False), "the agent has given up")
    assert small_disk.shell("ls -A /w; cat /w/conf") == "conf\nold"


def test_a_mount_point_needs_unsafe_writes(churten: Engine, small_disk: Host) -> None:
    small_disk.shell("echo old >/run/bound; mount --bind /run/bound /w/conf")
    churten.tasks("- copy: {content: new, dest: /w/conf}", as_root(small_disk)).expect(2, "unsafe_writes: true")
    churten.tasks("- copy: {content: new, dest: /w/conf, unsafe_writes: true}", as_root(small_disk)).expect(0)
    assert small_disk.shell("ls -A /w; cat /run/bound") == "conf\nnew"


def test_backups_of_one_second_are_all_kept(churten: Engine, tmp_path: Path) -> None:
    churten.tasks(
        f"- copy: {{content: '{{{{ item }}}}', dest: {tmp_path}/conf, backup: true}}\n  loop: [a, b, c, d]"
    ).expect(0)
    assert sorted(path.read_text() for path in tmp_path.glob("conf.*~")) == ["a", "b", "c"]


def test_fetch_stays_inside_dest(churten: Engine, tmp_path: Path) -> None:
    secret = churten.write("one/two/secret", "text")
    source = "../" * 20 + str(secret)
    churten.tasks(f"- fetch: {{src: {source}, dest: fetched}}").expect(2, "the file must stay inside")
    assert not (tmp_path / "fetched").exists()


def test_aliases_of_one_host_keep_each_others_edits(churten: Engine, shared_host: Host) -> None:
    shared_host.shell("rm -rf /srv/shared; mkdir -m 777 /srv/shared; cd /srv/shared; ln -s . alias; echo end >replaced")
    # As `ini_file` does, it reads, takes its time, and writes back.
    churten.write(
        "library/ini_file.py",
        """
        import pathlib, time
        from ansible.module_utils.basic import AnsibleModule
        module = AnsibleModule({"path": {}, "line": {}})
        path = pathlib.Path(module.params["path"])
        old = path.read_text() if path.exists() else ""
        time.sleep(0.1)
        path.write_text(old + module.params["line"] + "\\n")
        module.exit_json(changed=True)
        """,
    )
    tasks = """
        - lineinfile: {path: "{{ base }}/lines", line: "{{ inventory_hostname }}", create: true, validate: "{{ slow }}"}
        - blockinfile: {path: "{{ base }}/blocks", block: "{{ inventory_hostname }}", marker: "{mark} {{ id }}", create: true}
        - replace: {path: "{{ base }}/replaced", regexp: ^end, replace: '{{ inventory_hostname }}\\nend'}
        - known_hosts: {path: "{{ base }}/keys", name: "{{ inventory_hostname }}", key: "{{ inventory_hostname }} ssh-rsa AAAA"}
        - {ini_file: {path: "{{ base }}/python", line: "{{ inventory_hostname }}"}, vars: {ansible_become: true}}
        - {cron: {name: "{{ id }}", job: "{{ inventory_hostname }}", user: nobody}, vars: {ansible_become: true}}
    """
    bases = ["/srv/shared", "/srv/shared/alias"]
    hosts = [shared_host.inventory(f"web{n}", id=n, base=bases[n % 2], ansible_become=n < 3) for n in range(6)]
    churten.tasks(tasks, "".join(hosts), "-f", "6", "-e", "slow=\"sh -c 'sleep 0.1' %s\"").expect()
    counts = shared_host.shell(
        "cd /srv/shared; crontab -u nobody -l >cron; grep -ch web lines blocks replaced keys python cron"
    )
    assert counts.split() == ["6"] * 6


def test_each_change_gets_a_later_time_than_the_last(churten: Engine) -> None:
    tasks = """
        - {file: {path: "touched{{ item }}", state: touch}, loop: "{{ range(20) | list }}"}
        - {copy: {dest: "copied{{ item }}", content: text}, loop: "{{ range(20) | list }}"}
        - {command: "touch made{{ item }}", loop: "{{ range(20) | list }}"}
    """
    churten.tasks(tasks).expect()
    names = [f"{kind}{number}" for kind in ("touched", "copied", "made") for number in range(20)]
    times = [(churten.directory / name).stat().st_mtime for name in names]
    assert times == sorted(set(times))
