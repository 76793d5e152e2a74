"""`churten compare`, which runs both engines in check mode."""

import json

import pytest
from harness import Engine

LOCAL = "web[1:2] ansible_connection=local\n"
# The tag converts in churten, and does nothing in ansible-core.
DIFFERING = 'number: 80, text: !!str "{{ number }}"'


def compare(churten: Engine, tasks: str, *flags: str, variables: str = "", inventory: str = LOCAL):
    churten.write(
        "play.yml", f"- hosts: all\n  gather_subset: [min, virtual]\n  vars: {{{variables}}}\n  tasks: [{tasks}]\n"
    )
    return churten.run("compare", "-i", churten.write("inventory", inventory), "play.yml", *flags)


def test_what_moves_between_runs_is_left_out(churten: Engine) -> None:
    churten.write("stamp.j2", "made at {{ ansible_date_time.iso8601 }} by {{ inventory_hostname }}")
    tasks = """
        {template: {src: stamp.j2, dest: made}},
        {copy: {dest: stamp.j2, content: other}, diff: false},
        {command: date, check_mode: false, register: clock},
        {debug: {var: clock}},
        {stat: {path: "{{ item }}"}, loop: [play.yml, missing]},
        {name: Migrate, command: touch made},
        {name: Edit, community.general.ini_file: {path: made, section: a, option: b, value: "{{ 1 | twice }}"}}
    """
    churten.write("filter_plugins/ours.py", "class FilterModule:\n def filters(self):\n  return {'twice': str}\n")
    churten.write(
        "collections/ansible_collections/community/general/plugins/modules/ini_file.py",
        "from ansible.module_utils.basic import AnsibleModule\n"
        "spec = {name: {} for name in ('path', 'section', 'option', 'value')}\n"
        "AnsibleModule(spec, supports_check_mode=True).exit_json(changed=True)\n",
    )
    report = json.loads(compare(churten, tasks, "--format", "json").expect(0).stdout)
    assert (report["verdict"], report["compared"]) == ("agree", 16)
    assert [entry["task"]["name"] for entry in report["not_tried"]] == ["Migrate"]
    assert [entry["task"]["name"] for entry in report["needs_python"]] == ["Edit"]
    assert report["python_plugins"] == ["filter `twice`"]
    assert not (churten.directory / "made").exists()


@pytest.mark.parametrize(
    ("task", "field"),
    [
        ('{debug: {msg: "{{ text }}"}}', "result.msg"),
        ("{ping: , when: text is string}", "status"),
        ('{copy: {dest: made, content: "{{ text | type_debug }}"}}', "result.diff[0].after"),
        ('{debug: , loop: "{{ [1, 2] if text is string else [1] }}"}', "items"),
        ('{file: {path: made, state: absent, owner: "{{ text }}"}}', "arguments.owner"),
    ],
)
def test_a_difference_is_found(churten: Engine, task: str, field: str) -> None:
    report = json.loads(compare(churten, task, "--format", "json", "-l", "web1", variables=DIFFERING).expect(1).stdout)
    assert [(found["host"], found["field"]) for found in report["differences"]] == [("web1", field)]


def test_the_name_of_a_file_that_is_validated_is_left_out(churten: Engine) -> None:
    task = """{copy: {dest: made, content: x, validate: "sh -c 'echo bash; false' %s"}, check_mode: false}"""
    assert json.loads(compare(churten, task, "--format", "json").stdout)["differences"] == []


def test_secrets_stay_masked(churten: Engine) -> None:
    churten.write("password", "open sesame")
    churten.write("secrets.yml", "token: plum-orchard")
    churten.run("vault", "encrypt", "--vault-password-file", "password", "secrets.yml").expect()
    tasks = """
        {copy: {dest: made, content: "{{ token }} {{ text | type_debug }}"}},
        {debug: {msg: "pear-grove {{ text | type_debug }}"}, no_log: true}
    """
    run = compare(churten, tasks, "-e", "@secrets.yml", "--vault-password-file", "password", variables=DIFFERING)
    run.expect(1, "not shown")
    assert "plum-orchard" not in run.output
    assert "pear-grove" not in run.output


def test_a_comparison_that_could_not_be_made_exits_with_2(churten: Engine) -> None:
    compare(churten, "{no_such_module: }").expect(2)
    compare(churten, "{ping: }", inventory="gone ansible_ssh_executable=/bin/false").expect(2)
    churten.run("compare", "missing.yml").expect(2)
