"""`churten explain`, and `churten playbook --explain`."""

import json

import pytest

PASSWORD = ("--vault-password-file", "password")


@pytest.fixture
def project(churten):
    churten.write("hosts", "[web]\nweb1 ansible_connection=local offset=2\n")
    churten.write("group_vars/all.yml", "base: 7000\nlimits: {cpu: 1}\n")
    churten.write("group_vars/web.yml", 'base: 8000\nport: "{{ base + offset }}"\nlimits:\n  memory: 512\n  cpu: 4\n')
    churten.write("roles/app/defaults/main.yml", "port: 80\nworkers: 2\n")
    churten.write("roles/app/tasks/main.yml", "- name: Double\n  set_fact: {workers: '{{ workers * 2 }}'}\n")
    churten.write("play.yml", "- hosts: web\n  gather_facts: false\n  roles: [{role: app, base: 9000}]\n")
    churten.write("password", "open-sesame")
    return churten


def write_vault(project, name, text):
    project.run("vault", "encrypt", *PASSWORD, project.write(name, text)).expect(0)


def explain(project, *arguments):
    return json.loads(project.run("explain", "-i", "hosts", "--format", "json", *arguments).expect(0).stdout)


def place(definition):
    return f"{definition['path']}:{definition['line']}"


@pytest.mark.parametrize(
    ("arguments", "value", "origin", "shadowed"),
    [
        (["web1", "base"], 8000, "group_vars/web.yml:1", ["group_vars/all.yml:1"]),
        (["web1", "offset"], 2, "hosts:2", []),
        (["web1", "hostvars[groups.web[0]].base"], 8000, "group_vars/web.yml:1", ["group_vars/all.yml:1"]),
        (["web1", "limits.cpu"], 4, "group_vars/web.yml:5", ["group_vars/all.yml:2"]),
        (["--playbook", "play.yml", "web1", "port"], 8002, "group_vars/web.yml:2", ["roles/app/defaults/main.yml:1"]),
        (
            ["--playbook", "play.yml", "--task", "Double", "web1", "base"],
            9000,
            "play.yml:3",
            ["group_vars/web.yml:1", "group_vars/all.yml:1"],
        ),
    ],
)
def test_the_definition_that_won_and_those_it_shadows(project, arguments, value, origin, shadowed):
    answer = explain(project, *arguments)
    assert (answer["value"], answer["type"], place(answer["origin"])) == (value, "int", origin)
    assert [place(definition) for definition in answer["shadowed"]] == shadowed


def test_the_variables_that_a_value_is_built_from(project):
    [port] = explain(project, "web1", "port + 1")["inputs"]
    assert [(part["expression"], part["value"]) for part in port["inputs"]] == [("base", 8000), ("offset", 2)]


def test_what_is_made_from_a_secret_stays_masked(project):
    write_vault(project, "host_vars/web1.yml", "pin: 4217\n")
    shown = project.run("explain", "-i", "hosts", *PASSWORD, "web1", "pin * 2")
    assert "4217" not in shown.expect(0, "$REDACTED$", "host_vars/web1.yml:1").output and "8434" not in shown.output


@pytest.mark.parametrize(("host", "expression", "meant"), [("web1", "prot", "`port`"), ("web2", "port", "`web1`")])
def test_a_misspelt_name(project, host, expression, meant):
    project.run("explain", "-i", "hosts", host, expression).expect(1, meant)


def test_every_change_during_a_run(project):
    change = "explain: [web1] workers = 4 (int), set by 'app : Double' at roles/app/tasks/main.yml:2"
    project.playbook("-i", "hosts", "play.yml", "--explain", "workers").expect(0, change)


@pytest.mark.parametrize(
    "expression",
    [
        "hostvars.web1.twice",
        "lookup('vars', 'twice')",
        "relayed",
        "lookup('vars', 'p' ~ 'in') * 2",
        "[pin, twice, relayed]",
        "['tw' ~ 'ice'] | map('extract', hostvars.web1)",
        "lookup('template', 'twice.j2')",
    ],
)
def test_a_secret_stays_masked_when_read_indirectly(project, expression):
    project.write("twice.j2", "{{ pin * 2 }}")
    project.write("group_vars/all.yml", 'twice: "{{ pin * 2 }}"\nrelayed: "{{ hostvars[inventory_hostname].twice }}"\n')
    write_vault(project, "host_vars/web1.yml", "pin: 4217\n")
    shown = project.run("explain", "-i", "hosts", *PASSWORD, "web1", expression)
    assert "8434" not in shown.expect(0, "$REDACTED$").output


@pytest.mark.parametrize("expression", ["{{ port }}", "hostvars.web1.port"])
def test_other_ways_to_write_an_expression(project, expression):
    assert explain(project, "web1", expression)["value"] == 8002


def test_variables_that_are_read_indirectly_are_inputs(project):
    project.write("hosts", "[web]\nweb1 offset=2\nweb2 offset=5\n")
    inputs = explain(project, "web1", "hostvars.web2.port - lookup('vars', 'offset')")["inputs"]
    assert [(it["expression"], it["value"], place(it["origin"])) for it in inputs] == [
        ("hostvars['web2'].port", 8005, "group_vars/web.yml:2"),
        ("offset", 2, "hosts:2"),
    ]
    assert [(it["expression"], it["value"]) for it in inputs[0]["inputs"]] == [("base", 8000), ("offset", 5)]


def test_the_plain_part_of_a_value_with_a_secret_is_shown(project):
    key = project.run("vault", "encrypt_string", *PASSWORD, "-n", "key", "hunter22").stdout
    project.write("host_vars/web1.yml", "db:\n  port: 5432\n  " + key)
    assert explain(project, *PASSWORD, "web1", "db.port + 1")["value"] == 5433


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("lookup('file', 'key') | upper", "$REDACTED$"),
        ("lookup('unvault', 'key') | upper", "$REDACTED$"),
        ("lookup('template', 'key') | upper", "$REDACTED$"),
        ("hostvars.web1.loud", "$REDACTED$"),
        ("loud ~ lookup('file', 'plain')", "$REDACTED$"),
        ("loud + 1", "cannot add"),
        ("hostvars.web2.plain", "visible"),
    ],
)
def test_a_vaulted_file_that_a_lookup_reads(project, expression, shown):
    project.write("hosts", "web1\nweb2\n")
    project.write("plain", "visible")
    project.write(
        "group_vars/all.yml",
        "loud: \"{{ lookup('file', 'key') | upper }}\"\nplain: \"{{ lookup('file', 'plain') }}\"\n",
    )
    write_vault(project, "key", "hunter22")
    write_vault(project, "host_vars/web2.yml", "pin: 4217\n")
    output = project.run("explain", "-i", "hosts", *PASSWORD, "web1", expression).output
    assert shown in output and "hunter22" not in output.lower()


def test_a_group_and_a_later_play(project):
    project.write("hosts", "[web]\nweb1 offset=2\nweb2 offset=2\nweb3 offset=3\n")
    run = project.run("explain", "-i", "hosts", "web", "port")
    run.expect(0, "for web1, web2:\nport = 8002", "but for web3:\nport = 8003")
    project.write("play.yml", "- {name: First, hosts: web}\n- {name: Second, hosts: web1, vars: {base: 1}}\n")
    run = project.run("explain", "-i", "hosts", "--playbook", "play.yml", "web1", "port")
    run.expect(0, "in play 'First' at play.yml:1", "but in play 'Second' at play.yml:2", "port = 3")
