"""Facts, defaults and keys that do not fit the place where they are used."""

import json

import pytest
from harness import Engine

TASKS, DEFAULTS = "roles/web/tasks/main.yml", "roles/web/defaults/main.yml"
VARIABLES = """
web_empty: []
web_table: {}
web_null:
web_names: [a, b]
web_majors: [7, 8]
web_host: localhost
web_enabled: true
web_by_number: {7: a, 8: b}
web_by_word: {"7": a, "8": b}
web_by_family: {Debian: a, RedHat: b}
web_one: {a: 1}
"""
LOAD = "- {command: w, register: load}\n"
Files = dict[str, str]


def tasks(text: str, defaults: str = "") -> Files:
    return {TASKS: text, DEFAULTS: VARIABLES + defaults, "README.md": "Set `site_input`."}


def show(expression: str, before: str = "", defaults: str = "") -> Files:
    return tasks(before + "- debug:\n    msg: >-\n      {{ " + expression + " }}\n", defaults)


def when(condition: str, before: str = "", defaults: str = "") -> Files:
    return tasks(f"{before}- ping:\n  when: >-\n    {condition}\n", defaults)


def loop(printed: str, items: str) -> Files:
    return tasks('- debug: {msg: "{{ ' + printed + ' }}"}\n  ' + items)


def template(name: str, text: str, defaults: str = "") -> Files:
    return {**tasks(f"- template: {{src: {name}, dest: /{name[:-3]}}}", defaults), f"roles/web/templates/{name}": text}


def plays(text: str) -> Files:
    return {"site.yml": text}


def picking(task: str, *names: str) -> Files:
    return {TASKS: task, **{f"roles/web/tasks/{name}": "- ping:" for name in names}}


def pod(module: str) -> str:
    return f"- {{kubernetes.core.{module}: {{kind: Pod}}, register: pod}}\n"


STAT = "- {stat: {path: /a}, register: config}\n"
SKIPPED = "- {command: w, register: load, when: ansible_system == 'Linux'}\n"
MAJOR = "ansible_distribution_major_version"
TWO_PLAYS = "- {hosts: localhost, vars: {site_root: /a}, tasks: [debug: {var: site_root}]}\n- hosts: db\n"

# By rule: the files, what makes them wrong at each `@`, and what makes them right.
CASES = {
    "duplicate-key": [
        (show("cpu ~ @", "- set_fact: {cpu: a}\n- set_fact: {@: b}\n"), "cpu", "kernel"),
    ],
    "faulty-logic": [
        (when("web_host == 'a' or web_host == '@'"), "a", "b"),
        (
            template(
                "a.j2",
                "{% for pool in web_empty %}{% for unit in pool.units %}{% if @.host is defined %}{{ unit.host }}"
                "{% endif %}{% endfor %}{% endfor %}",
            ),
            "pool",
            "unit",
        ),
        (template("a.conf.j2", "{% if web_null is @ %}\nx = {{ web_null }}\n{% endif %}"), "defined", "not none"),
    ],
    "filter-input": [
        (show("file.content@ | trim", "- {slurp: {src: /a}, register: file}\n"), "", " | b64decode"),
        (when("ansible_system == 'Linux' and web_names is not none and web_names@ | lower == 'a'"), "", "[0]"),
        (show("site_input | flatten | @"), "lower", "map('lower')"),
        (show("site_input.split(',')@ | upper"), "", "[0]"),
        (loop("@", "loop: '{{ web_empty }}'"), "[item.port] | default([80])", "[item.port | default(80)]"),
        (show("web_users@ | select('match', 'a')", defaults="web_users: [{name: a}]"), "", " | map(attribute='name')"),
        (show("groups.a | map('extract', hostvars, ['ansible_default_ipv4'@]) | join(',')"), "", ", 'address'"),
        (show("ansible_kernel | regex_search('a', @=true)"), "ignore_case", "ignorecase"),
        (show("web_one@"), " | attr('a')", ".a"),
        (show("page.json@", "- {uri: {url: 'http://a/'}, register: page}\n"), " | from_json", ""),
    ],
    "idle-loop": [
        (tasks("- community.postgresql.postgresql_ext: {db: a, name: '@'}\n  loop: [uuid, gist]"), "a", "{{ item }}"),
        (
            template("a.conf.j2", "{% for host in groups['db'] %}\n{{ hostvars[@].ansible_host }}\n{% endfor %}"),
            "inventory_hostname",
            "host",
        ),
        (
            {
                TASKS: "- {include_tasks: one.yml, loop: [a, b], vars: {site: '{{ item }}'}}",
                "roles/web/tasks/one.yml": "- {debug: {msg: '{{ site ~ @ }}'}, loop: [1], loop_control: {loop_var: @}}",
            },
            "item",
            "port",
        ),
    ],
    "invalid-call": [
        (loop("item", "loop: '{{ range(3)@ }}'"), "", " | list"),
    ],
    "invalid-output": [
        (template("a.json.j2", '{\n  "host": {{ web_host@ }},\n  "a": 1\n}'), "", " | to_json"),
        (template("a.json.j2", '{\n  "host": "{{ web_host@ }}",\n  "a": 1\n}'), " | to_json", ""),
        (template("a.toml.j2", "[a]\nenabled = {{ web_enabled@ }}\n"), "", " | lower"),
        (template("a.yml.j2", "a:\n  b:\n    {{ web_by_word | to_nice_yaml@ }}\n"), "", " | indent(4)"),
        (template("a.yml.j2", "a:\n  b:\n    {{ web_by_word | to_nice_yaml | indent(@) }}\n"), "2", "4"),
    ],
    "loop-input": [
        (loop("item.key", "loop: \"{{ @('dict', web_one) }}\""), "lookup", "query"),
    ],
    "missing-attribute": [
        (
            tasks(
                "- {copy: {content: a, dest: '{{ item.file }}'}, loop: [{file: /a}], register: copies}\n"
                "- {debug: {msg: '{{ item@.file }}'}, loop: '{{ copies.results }}'}"
            ),
            "",
            ".item",
        ),
        (
            tasks(LOAD + "- debug: {msg: '{{ load.stdout_lines@.split() }}'}\n  when: \"'a' in load.stdout_lines\""),
            "",
            "[0]",
        ),
        (
            show("web_site.@")
            | {f"inventories/{name}/group_vars/web.yml": "web_site: {root: /a}" for name in ("live", "test")},
            "root.path",
            "root",
        ),
        (loop("item@.state | default('present')", "with_subelements: ['{{ web_empty }}', keys]"), "", ".0"),
        (loop("item@.name", "with_indexed_items: '{{ site_input }}'"), "", ".1"),
        (loop("item.@.name", "with_dict: '{{ web_table }}'"), "key", "value"),
        (loop("item.@", "with_dict: '{{ web_table }}'"), "0", "key"),
        (loop("@.ansible_host | default(item)", "loop: '{{ groups.a }}'"), "item", "hostvars[item]"),
        (loop("item.@", "loop: '{{ ansible_mounts }}'"), "mountpoint", "mount"),
        (show("load.@ | default([])", LOAD), "results", "stdout_lines"),
        (show("groups.a@ | selectattr('web_ip', 'defined')"), "", " | map('extract', hostvars)"),
        (show("web_table | dict2items | selectattr('@enabled', 'defined')"), "", "value."),
        (show("groups.a | map('extract', hostvars, ['ansible_default_ipv4', '@'])"), "adress", "address"),
        (template("a.j2", "{% for key, value in web_table.items() %}{{ @.name }}{% endfor %}"), "key", "value"),
        (when("@ansible_selinux.mode == 'enforcing'"), "", "ansible_selinux.status == 'enabled' and "),
        (when("not @config.stat.isdir", STAT), "", "config.stat.exists or not "),
        (when("ansible_facts.services['a.service'].@ == 'a'", "- service_facts:\n"), "running", "source"),
        (show("ansible_date_time.@"), "datetime", "iso8601"),
        (show("ansible_default_ipv4.@"), "ip_address", "address"),
        (show("ansible_facts['@']"), "os_version", "distribution_version"),
        (show("@"), "ansible_facts.check_mode", "ansible_check_mode"),
        (loop("item@.name", "loop: \"{{ web_empty | subelements('keys') }}\""), "", "[0]"),
        (loop("item@.name", "with_nested: ['{{ web_empty }}', '{{ web_empty }}']"), "", "[0]"),
        (loop("item@", "loop: '{{ web_table.items() | list }}'"), ".key", "[0]"),
        (loop("item.name", "@: ['{{ web_empty }}']"), "loop", "with_items"),
        (show("(web_empty | selectattr('name', 'eq', 'a')@).uid"), "", " | first"),
        (
            show("web_json.a", defaults="web_json: \"{{ lookup('template', 'a.j2')@ }}\"")
            | {"roles/web/templates/a.j2": '{"a": {{ 1 }}}'},
            "",
            " | from_json",
        ),
        (show(f"web_by_number[{MAJOR}@]"), "", " | int"),
        (show(f"web_by_word[{MAJOR}@]"), " | int", ""),
        (show("web_by_family[ansible_os_family@]"), " | lower", ""),
        (show("web_by_word[web_version]", defaults="web_version: '@'"), "9", "8"),
        (show("web_names[load.stdout@]", LOAD), "", " | int"),
        (show("groups[group_names@]"), "", "[0]"),
        (show("pod.resources@.metadata", pod("k8s_info")), "", "[0]"),
        (show("pod.@", pod("k8s_info")), "result", "resources"),
        (show("pod.@", pod("k8s")), "resources", "result"),
    ],
    "missing-file": [
        (
            {
                **tasks("- ping:"),
                "roles/apps/proxy/tasks/main.yml": "- ping:",
                "roles/web/meta/main.yml": "dependencies: [apps/@]",
            },
            "prxy",
            "proxy",
        ),
        (
            {
                TASKS: "- file: {path: /etc}\n- template: {src: etc/a.conf@, dest: a.conf}",
                "roles/web/templates/etc/a.conf.j2": "a",
            },
            "",
            ".j2",
        ),
        (
            {
                TASKS: "- openstack.config_template.config_template: {src: @.j2, dest: /a}",
                "roles/web/templates/site.j2": "a",
            },
            "other",
            "site",
        ),
        (
            {
                **tasks("- ping:"),
                ".git/HEAD": "",
                ".gitignore": "roles/*\n!roles/webserver\n!roles/web",
                "roles/webserver/tasks/main.yml": "- ping:",
                "site.yml": "- {hosts: a, roles: [@]}",
            },
            "webservr",
            "webserver",
        ),
        (
            {
                **tasks("- copy: {src: '{{ site_input }}/roles/web/@/a.conf', dest: /a}"),
                ".git/HEAD": "",
                "roles/web/files/a.conf": "a",
            },
            "templates",
            "files",
        ),
        (picking("- include_tasks: setup-{{ ansible_os_family }}.@", "setup-Debian.yml"), "yaml", "yml"),
        (picking("- include_tasks: setup@{{ ansible_os_family }}.yml", "setup-Debian.yml"), "_", "-"),
        (picking("- include_tasks: '{{ ansible_os_family@ }}.yml'", "debian.yml", "redhat.yml"), "", " | lower"),
        (picking("- include_tasks: '{{ ansible_os_family@ }}.yml'", "Debian.yml", "RedHat.yml"), " | lower", ""),
    ],
    "never-equal": [
        (tasks("- command: w\n  register: load\n  changed_when: load@ != ''"), "", ".stdout"),
        (when("ansible_system == 'Linux' and config.stat@ == false", STAT), "", ".exists"),
        (when("site_input.name in load@", LOAD), "", ".stdout"),
        (when("@ in ['a', 'b']"), "group_names", "group_names[0]"),
        (when("hostvars[site_input].ansible_distribution == '@'"), "ubuntu", "Ubuntu"),
        (when("unit.status.ActiveState == '@'", "- {systemd: {name: a}, register: unit}\n"), "running", "active"),
        (when("ansible_architecture == '@'"), "amd64", "x86_64"),
        (when(f"{MAJOR}@ in web_majors"), "", " | int"),
        (when("load.stdout | regex_findall('a(.)') == @", LOAD), "'b'", "['b']"),
    ],
    "non-boolean-condition": [
        (when("groups.get('a')@"), "", " is truthy"),
        (when("web_null@"), "", " is truthy"),
        (when("pod.resources@", pod("k8s_info")), "", " | length > 0"),
        (when("web_fast", defaults="web_fast: \"{{ lookup('env', 'FAST') | default(false, true)@ }}\""), "", " | bool"),
        (
            tasks("- user: {name: a, groups: '{{ item.groups }}'}\n  when: item.groups@\n  loop: '{{ web_empty }}'"),
            "",
            " is defined",
        ),
    ],
    "parameter-type": [
        (template("a.conf.j2", "search {{ web_names@ }}"), "", " | join(' ')"),
        (
            template(
                "a.conf.j2",
                "name={{ (web_one | dict2items)[0].key }}\n{% for pair in web_one | dict2items %}a={{ pair@ }}{% endfor %}",
            ),
            "",
            ".key",
        ),
        (tasks("- {acme.disk.group: {title: 'vg_{{ item@ }}'}, with_dict: '{{ web_table }}'}"), "", ".key"),
        (tasks(LOAD + "- {command: w, environment: {LOAD: '{{ load@ }}'}}"), "", ".stdout"),
        (tasks("- community.docker.docker_network_info: {name: '{{ web_one@ }}'}"), "", ".a"),
        (template("a.conf.j2", "bind = {{ ansible_default_ipv4@ }}"), "", ".address"),
        (template("a.conf.j2", "server {{ groups['db']@ }}:5432"), "", "[0]"),
        (tasks("- {tempfile: , register: work}\n- copy: {content: a, dest: '{{ work@ }}/a'}"), "", ".path"),
        (tasks('- command: w\n  environment: {NO_PROXY: "{{ web_names@ }}"}'), "", " | join(',')"),
    ],
    "skipped-result": [
        (tasks(SKIPPED + "- {debug: {msg: '{{ load.stdout }}'}, when: load is @}"), "succeeded", "not skipped"),
    ],
    "undefined-variable": [
        (
            {
                TASKS: "- ping:",
                "roles/web/tasks/more.yml": "- debug: {var: item}\n  loop: [a]\n- ping:\n  delegate_to: '{{ item }}'\n  @",
            },
            "",
            "loop: [a]",
        ),
        (show("@web_names | default([])"), "__", ""),
        (
            show("web_extra", defaults="@") | {"README.md": "| Name | Default |\n|-|-|\n| `web_extra` | `''` |"},
            "",
            "web_extra: ''",
        ),
        (show("@"), "ansible_distribution_codename", "ansible_distribution_release"),
        (show("@"), "ansible_inventory_hostname", "inventory_hostname"),
        (tasks("- {ping: , tags: '{{ @ }}'}"), "web_hots", "web_host"),
        (plays("- {hosts: a, gather_facts: @, tasks: [debug: {msg: '{{ ansible_kernel }}'}]}"), "false", "true"),
        (plays(TWO_PLAYS + "  vars: {@}\n  tasks: [debug: {msg: '{{ site_root }}'}]"), "", "site_root: /b"),
        (plays(TWO_PLAYS + "  tasks: [debug: {msg: '{{ hostvars.localhost.@ }}'}]"), "site_root", "group_names"),
    ],
    "unfit-default": [
        (
            picking("- include_tasks: '{{ ansible_os_family }}.yml'")
            | {DEFAULTS: "web_null:", "roles/web/tasks/Debian.yml": "- ping:\n  when: web_null@ | length > 0"},
            "",
            " | d('', true)",
        ),
        (when("web_null is @ and web_null | length > 0"), "defined", "not none"),
        (loop("item", "loop: '{{ web_null | default([]@) }}'"), "", ", true"),
        (show("web_null | default([]@) | join(',')"), "", ", true"),
        (show("web_empty + @"), "'a'", "['a']"),
    ],
    "invalid-pattern": [
        (show("site_input | map('regex_replace', '@(.*)', 'DNS:\\\\1')"), "", "^"),
    ],
    "misplaced-braces": [
        (tasks("- name: Install on @ web_host }}\n  ping:"), "{", "{{"),
        (template("a.j2", "on = @"), "{ web_enabled | lower }", "{{ web_enabled | lower }}"),
        (tasks("- debug: {msg: 'at {{ web_host }} @'}"), "}} ", ""),
        (template("a.j2", "{% if 443 not in web_majors %}:@{% endif %}"), "web_majors[0]", "{{ web_majors[0] }}"),
    ],
    "operand-types": [
        (
            show("web_host @ web_port", "- include_vars: '{{ ansible_os_family }}.yml'\n")
            | {"roles/web/vars/Debian.yml": "web_port: 80", "roles/web/vars/RedHat.yml": "web_port: 81"},
            "+",
            "~",
        ),
        (template("a.j2", "{% for host in groups.a %}{{ host @ loop.index }}{% endfor %}"), "+", "~"),
        (show("'a' @ (site_input - 1)"), "+", "~"),
    ],
    "string-as-switch": [
        (
            plays(
                "- hosts: a\n  vars_prompt: [{name: sure, prompt: a, default: 'no'}]\n  tasks: [{ping: , when: not sure@}]"
            ),
            "",
            " | bool",
        ),
    ],
    "unused-setting": [
        (
            template("a.j2", "{% extends 'b.j2' %}{% block @ %}a{% endblock %}")
            | {"roles/web/templates/b.j2": "{% block body %}{% endblock %}"},
            "more",
            "body",
        ),
    ],
    "yaml-surprise": [
        (tasks("- ping:", "webAdminPassword: |\n  @{{ web_host }}@\n"), '"', ""),
    ],
    "literal-argument": [
        (tasks("- {file: {path: '{{ item }}', state: absent}, loop: [/tmp/a, '/tmp/@']}"), "*", "b"),
        (
            tasks("- blockinfile: {path: /a, block: a, marker: \"{{ site_input.marker | default('# @') }}\"}"),
            "web",
            "{mark}",
        ),
    ],
    "shell-syntax": [
        (tasks("- {@: '{{ item }}', loop: ['w > /a']}"), "command", "shell"),
    ],
    "unlikely-argument": [
        (tasks("- copy: {content: a, dest: '{{ web_file }}'}", "web_file: @etc/web.conf"), "", "/"),
    ],
    "template-syntax": [
        ({TASKS: "- ping:", "roles/web/hooks/after.yml": "- ansible.builtin.debug: {msg: '{{ 1 @'}"}, "}", "}}"),
    ],
}
RIGHT = {
    "list in a file that may be TOML": template("a.conf.j2", "names = {{ web_names }}"),
    "types that differ from system to system": show("web_unit.name", "- include_vars: '{{ ansible_os_family }}.yml'\n")
    | {"roles/web/vars/Debian.yml": "web_unit: a", "roles/web/vars/RedHat.yml": "web_unit: {name: a}"},
    "short name of another role": show("unit.name") | {"roles/db/defaults/main.yml": "unit: a"},
    "name or record": loop("item.name | default(item)", "loop: [a, {name: b}]"),
    "input that a play lists as null": plays(
        "- {hosts: a, vars: {package: }, tasks: [{ping: , when: \"'a' in package\"}]}"
    ),
    "Base64 that is cut into pieces": show(
        "file.content | regex_findall('.{1,64}')", "- {slurp: {src: /a}, register: file}\n"
    ),
    "range in a variable": show("web_range | list", defaults="web_range: '{{ range(3) }}'"),
    "fact that is set again if it is empty": show(
        "cpu", "- {set_fact: {cpu: a}, when: cpu is undefined}\n- {set_fact: {cpu: b}, when: cpu is undefined}\n"
    ),
    "position that tells a pair from a record": show("web_one[1] | default(web_one)"),
    "record or name": template("a.j2", "{% if web_one.a is undefined %}{{ web_one }}:80{% endif %}"),
    "null that asks for an input": show("web_null | join(',')"),
    "architecture of a Mac": when("ansible_system == 'Darwin' and ansible_architecture == 'arm64'"),
    "facts from a cache": {
        "ansible.cfg": "[defaults]\nfact_caching = jsonfile\nfact_caching_connection = facts\n",
        **plays("- {hosts: a, gather_facts: false, tasks: [debug: {msg: '{{ ansible_kernel }}'}]}"),
    },
    "playbook that a package brings": plays("- import_playbook: /usr/share/acme/site.yml"),
}


def rules_broken(churten: Engine, files: Files, part: str = "") -> list[str]:
    for name, text in files.items():
        churten.write(name, text.replace("@", part))
    return [finding["rule"] for finding in json.loads(churten.run("check", "--format", "json").stdout)]


@pytest.mark.parametrize(("rule", "files", "wrong", "right"), [(rule, *case) for rule in CASES for case in CASES[rule]])
def test_only_the_misfit_is_found(churten: Engine, rule: str, files: Files, wrong: str, right: str) -> None:
    assert rules_broken(churten, files, wrong) == [rule]
    assert rules_broken(churten, files, right) == []


@pytest.mark.parametrize("files", RIGHT.values(), ids=RIGHT)
def test_a_harmless_use_is_left_alone(churten: Engine, files: Files) -> None:
    assert rules_broken(churten, files) == []


def test_a_broken_name_is_no_error(churten: Engine) -> None:
    churten.write(TASKS, "- name: Use {{ groups }\n  ping:")
    churten.run("check", "--fail-on", "error").expect(0, "template-syntax")
