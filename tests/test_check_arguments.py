"""Arguments and patterns that are of the right type, and still do not do what is meant."""

import json

import pytest
from harness import Engine

FETCH = "get_url: {dest: /a, url: 'https://127.0.0.1/a', checksum: '%s'}"
LINE = "lineinfile: {path: /a, regexp: %s, line: %s}"
AFTER_LOAD = "command: w\n  register: load\n- "
AFTER_FIND = "find: {paths: /a}\n  register: found\n- "
AFTER_GETENT = "getent: {database: passwd}\n- "
FOLDED = "copy:\n    dest: /a\n    content: %s\n      "
DOWNLOAD = "get_url: {url: 'https://127.0.0.1/a', dest: /tmp/a}"
SHOW = "debug:\n    msg: >-\n      {{ %s }}"

# The rule, a task with `%s`, what makes it wrong, and what makes it right.
MISTAKES = [
    ("unlikely-argument", "file: {path: /a, state: directory, mode: 0644, owner: %s}", "app", "root"),
    ("unlikely-argument", "file: {path: /a, state: directory, owner: app, mode: %s}", "'0600'", "'0700'"),
    ("unlikely-argument", "copy: {content: a, dest: %setc/app.conf}", "", "/"),
    ("unlikely-argument", LINE % ("^Port", "'%sPort 22'"), "^", ""),
    ("unlikely-argument", "cron: {name: a, job: b, hour: 3%s}", "", ", minute: 0"),
    ("unlikely-argument", "copy: {content: a, dest: /etc/sudoers.d/app%s}", ".conf", ""),
    ("unlikely-argument", "copy: {content: a, dest: /etc/cron.daily/app, mode: '%s'}", "0644", "0755"),
    ("unlikely-argument", "apt: {name: a}\n  when: ansible_facts['os_family'] == '%s'", "RedHat", "Debian"),
    ("faulty-logic", "ping:\n  when: [ansible_hostname == 'a', ansible_hostname %s 'b']", "==", "!="),
    ("faulty-logic", "ping:\n  when: %s in group_names", "inventory_hostname", "ansible_hostname"),
    ("faulty-logic", "ping:\n  when: groups.all%s in group_names", "", "[0]"),
    ("never-equal", "ping:\n  when: ansible_service_mgr == '%s'", "systemctl", "systemd"),
    ("pointless-test", "ping:\n  when: ansible_hostname.find('a') != %s", "1", "-1"),
    ("pointless-test", "ping:\n  when: ansible_check_mode%s", " is defined", ""),
    ("pointless-test", "command: w\n  register: load\n  until: load%s | length > 0", "", ".stdout"),
    ("pointless-test", AFTER_LOAD + "ping:\n  when: [load | length > 0%s]", "", ", load.stdout != ''"),
    (
        "pointless-test",
        AFTER_LOAD + "set_fact: {seen: '{{ load%s }}'}\n- ping:\n  when: \"'failed' in seen\"",
        "",
        ".stdout",
    ),
    ("unused-setting", "set_fact: {port: 1}\n- debug: {msg: '{{ port }}'}\n  vars: {%s: 2}", "port", "size"),
    ("shell-syntax", "%s: pkill httpd; httpd", "command", "shell"),
    ("shell-syntax", "command: psql -c 'select 1';%s", " w", ""),
    (
        "filter-input",
        "ping:\n  when: ansible_kernel | regex_search('(.+)', '\\\\1')%s is version('3', '<')",
        "",
        " | first",
    ),
    ("parameter-type", "stat:\n    path: >-\n      {{ ansible_kernel | regex_search('(.+)'%s) }}", ", '\\1'", ""),
    ("invalid-call", "debug: {msg: '{%% set all = [] %%}{{ all.extend([1]) }}{{ all.%s(2) }}'}", "apend", "append"),
    ("misplaced-braces", 'debug: {msg: "{%% if groups is defined %%}%s{%% endif %%}"}', "groups['all']", "groups"),
    ("malformed-argument", "cron: {name: a, job: 'b > /a/$(date +%sF)'}", "%", "\\%"),
    ("malformed-argument", FETCH % ("%s:" + "ab" * 16), "sha256", "md5"),
    ("malformed-argument", "uri: {url: '%s127.0.0.1/a'}", "", "http://"),
    ("malformed-argument", "uri: {url: 'http:%s127.0.0.1/a'}", "/", "//"),
    ("malformed-argument", "apt: {name: nginx%s1.2}", "==", "="),
    ("malformed-argument", "pip: {name: flask%s1.2}", "=", "=="),
    ("invalid-pattern", LINE % ("'^%sModLoad'", "a"), "$", "\\$"),
    ("invalid-pattern", LINE % ("'^%s.info'", "a"), "*", "[*]"),
    ("invalid-pattern", LINE % ("'%s'", "a"), "/^Port/", "^Port"),
    ("invalid-pattern", LINE % ("%s", "a"), '"\\bPort"', "'\\bPort'"),
    ("invalid-pattern", SHOW % "inventory_hostname | regex_replace('%s', '-')", ".", "[.]"),
    ("invalid-pattern", SHOW % "inventory_hostname | regex_replace('%s(.*)', 'a\\1')", "", "^"),
    ("invalid-pattern", SHOW % "inventory_hostname | regex_replace('(.*)', 'a\\1'%s)", "", ", count=1"),
    ("invalid-call", SHOW % "inventory_hostname.%s('.local')", "rstrip", "removesuffix"),
    ("literal-argument", SHOW % "lookup('env', '%sHOME')", "$", ""),
    ("idle-loop", "cron: {name: '%s', job: '{{ item }}'}\n  loop: [one, two]", "a", "{{ item }}"),
    ("filter-binding", SHOW % "%s | unique", "groups.all + ['a']", "(groups.all + ['a'])"),
    ("filter-binding", SHOW % "%s | b64encode", "ansible_fqdn + ':a'", "(ansible_fqdn + ':a')"),
    ("filter-binding", SHOW % "%s | ternary('a', 'b')", "ansible_fqdn != 'a' and ansible_fips", "(ansible_fips)"),
    ("unfit-default", SHOW % "ansible_fqdn | regex_search('a') | default('b'%s)", "", ", true"),
    ("invalid-call", "set_fact: {names: []}\n- set_fact: {names: '{{ names%s }}'}", ".append(1)", " + [1]"),
    ("misplaced-braces", SHOW % "{%s: 1}" + "\n  loop: [{name: a}]", "'item.name'", "item.name"),
    ("loop-input", "debug: {var: item}\n  loop: \"{{ %s('inventory_hostnames', 'all') }}\"", "lookup", "query"),
    ("literal-argument", "debug: {var: item}\n  with_fileglob: sites/%s*.conf", "*/", ""),
    ("yaml-surprise", "file:\n    path: /a\n    state: %s\n      {{ ansible_local.state }}", ">", ">-"),
    ("yaml-surprise", "stat:\n    path: %s\n      /home/{{ ansible_user_id }}", ">", ">-"),
    ("invalid-choice", "file: {path: /a, state: '{{ kind }}'}\n  vars:\n    kind: %s\n      {{ 'touch' }}", ">", ">-"),
    ("filter-input", SHOW % "ansible_local.a | default('', true%s)", ", true", ""),
    (
        "misplaced-braces",
        "set_fact: {has_me: \"%s\"}\n  vars: {my_name: '{{ ansible_fqdn }}', b: '{{ my_name }}'}",
        "my_name in groups.all",
        "{{ my_name in groups.all }}",
    ),
    ("joined-lines", FOLDED + "port=80\n      user=app", ">", "|"),
    ("joined-lines", FOLDED + "[main]\n      debug", ">", "|"),
    ("joined-lines", "copy: {dest: /a, content: %s}", "'port 80\\n'", '"port 80\\n"'),
    ("wrong-machine", DOWNLOAD + "\n- unarchive: {src: /tmp/a, dest: /b%s}", "", ", remote_src: true"),
    (
        "wrong-machine",
        DOWNLOAD + "\n  delegate_to: localhost\n- copy: {src: /tmp/a, dest: /b%s}",
        ", remote_src: true",
        "",
    ),
    ("wrong-machine", DOWNLOAD + "\n- copy: {src: /tmp/a, dest: /b}%s", "", "\n  connection: local"),
    ("never-equal", AFTER_FIND + "ping:\n  when: found.files%s == 0", "", " | length"),
    ("never-equal", AFTER_FIND + "ping:\n  when: '\"/a\" in found.files%s'", "", ' | map(attribute="path")'),
    ("never-equal", AFTER_LOAD + "ping:\n  when: load.stdout%s == []", "", "_lines"),
    ("never-equal", "ping:\n  when: groups.all%s != 1", "", " | length"),
    ("never-equal", "ping:\n  when: ansible_distribution_%s == '22.04'", "release", "version"),
    ("never-equal", "ping:\n  when: ansible_distribution_%s == 'jammy'", "version", "release"),
    ("never-equal", AFTER_GETENT + "ping:\n  when: getent_passwd.root[1] == %s", "0", "'0'"),
    ("missing-attribute", AFTER_GETENT + SHOW % "getent_passwd.root%s", ".home", "[4]"),
    (
        "missing-attribute",
        "debug: {msg: '{%% for host in hostvars %%}{{ %s.ansible_host }}{%% endfor %%}'}",
        "host",
        "hostvars[host]",
    ),
    ("loop-input", "debug: {msg: '{%% for name, text in ansible_env%s %%}{{ name }}{%% endfor %%}'}", "", ".items()"),
    ("loop-input", "debug: {var: item}\n  with_items: %s", "'[{{ ansible_fqdn }}]'", "'{{ [ansible_fqdn] }}'"),
    (
        "loop-input",
        AFTER_LOAD + "debug: {var: item}\n  with_items: %s",
        "load.stdout.split()",
        "'{{ load.stdout.split() }}'",
    ),
    ("filter-input", AFTER_FIND + SHOW % "found.files | sort%s", "", "(attribute='path')"),
    ("filter-input", AFTER_FIND + SHOW % "found.files | map(%s='path')", "attr", "attribute"),
    ("non-boolean-condition", "ping:\n  when: ansible_fqdn | ansible.utils.ipv4%s", "", " is truthy"),
    ("unknown-plugin", SHOW % "ansible_fqdn | ansible.utils.ipwrap%s", "s", ""),
    ("unlikely-argument", "user: {name: a, password: %s}", "sesame", "'!'"),
    ("unlikely-argument", "file: {src: /a, dest: /b%s}", "", ", state: link"),
    ("unlikely-argument", "command: date +%%Y-%%%s-%%d", "M", "m"),
    ("unlikely-argument", "command: date +%%H:%%%s", "m", "M"),
    ("malformed-argument", "pause: {minutes: 5%s}", "m", ""),
    ("operand-types", "command: java -Xmx{{ (ansible_memtotal_mb / 2) | round%s }}m", "", " | int"),
    ("shell-syntax", "shell: if [%s-f /a ]; then date; fi", "", " "),
    ("shell-syntax", "shell: >\n    %s", '"ls -l"', 'ls "-l"'),
    ("invalid-pattern", SHOW % "groups.all | reject('match', '%s')", "[tempest=*]", "^tempest="),
    ("parameter-type", "command: df {{ ansible_local.disk%s }} {{ ansible_local.disk.limit }}", "", ".path"),
    ("misplaced-braces", AFTER_LOAD + "debug: {msg: 'a {%sload.stdout}}'}", "", "{"),
    ("undefined-variable", "ping:\n  when: ansible_kernel is version(%s, '>')", "v1.2.3", "'v1.2.3'"),
    ("undefined-variable", "ping:\n  when: ansible_fqdn in [%s]", "alpha", "'alpha'"),
    ("undefined-variable", "ping:\n  loop: [1]\n  loop_control: {loop_var: %s}", "'{{ each }}'", "item"),
    ("shell-syntax", "shell: 'if test -f /a; then rm /a%s'", "", "; fi"),
    ("shell-syntax", "shell: 'if test -f /a; then rm /a%s fi'", "", ";"),
    ("shell-syntax", "shell: 'for name in a b; do touch $name%s'", "", "; done > /dev/null"),
    ("shell-syntax", "shell: 'make &&%s'", "", " make install"),
    ("shell-syntax", "shell: 'kill $(pidof web%s'", "", ")"),
    ("shell-syntax", "shell: 'make > /log 2>%s1'", "", "&"),
    ("shell-syntax", "shell: '[ -f /a%s] && rm /a'", "", " "),
    ("literal-argument", "file: {path: '/srv/%s', state: directory}", "{a,b}", "a"),
    ("literal-argument", "slurp: {src: '/srv/%s'}", "*", "a"),
    ("literal-argument", "command: {argv: [ls%s -l, /a]}", "", ","),
    ("literal-argument", "unarchive: {src: /a.tgz, dest: /a, remote_src: true, extra_opts: [--strip%s1]}", " ", "="),
    ("malformed-argument", "cron: {name: a, job: w, minute: '0%s'}", " 5 * * *", ""),
    ("malformed-argument", "{uri: {url: 'https://{{ site }}/a'}, vars: {site: '%sexample.com'}}", "https://", ""),
    ("malformed-argument", "wait_for: {host: '%sexample.com', port: 80}", "https://", ""),
    ("malformed-argument", "apt: {%s: /tmp/web.deb}", "name", "deb"),
    ("malformed-argument", "user: {name: a, group%s: 'adm,web'}", "", "s"),
    ("malformed-argument", "file: {path: /a, %s: '0755'}", "owner", "mode"),
    ("unlikely-argument", "user: {name: a, password: \"{{ ansible_local.key | %shash('sha512') }}\"}", "", "password_"),
    ("unused-setting", "{command: id -G, register: %sgroups}", "", "user_"),
    ("unused-setting", "set_fact: {%srole_name: a}", "", "web_"),
    (
        "missing-attribute",
        "command: \"ping {{ hostvars[inventory_hostname]['ansible_default_ipv4%saddress'] }}\"",
        ".",
        "']['",
    ),
]


def rules_for(churten: Engine, task: str) -> list[str]:
    churten.write("roles/web/tasks/main.yml", f"- {task}\n")
    return [finding["rule"] for finding in json.loads(churten.run("check", "--format", "json").stdout)]


@pytest.mark.parametrize(("rule", "task", "wrong", "right"), MISTAKES)
def test_only_the_wrong_argument_is_found(churten: Engine, rule: str, task: str, wrong: str, right: str) -> None:
    assert rules_for(churten, task % wrong) == [rule]
    assert rules_for(churten, task % right) == []


@pytest.mark.parametrize(
    ("name", "item", "is_wrong"),
    [
        ("a.json.j2", '"{{ host }}"', True),
        ("a.json.j2", '{"name": "{{ host }}", "port": 80},', True),
        ("a.json.j2", '{% if host != "a" %}"{{ host }}"{% endif %}', True),
        ("a.json.j2", '"{{ host }}"{{ "" if loop.last else "," }}', False),
        ("a.json.j2", '{{ comma() }}"{{ host }}"', False),
        ("a.hcl.j2", '"{{ host }}",', False),
    ],
)
def test_commas_in_a_loop_that_writes_json(churten: Engine, name: str, item: str, is_wrong: bool) -> None:
    loop = "{% for host in groups.all %}\n" + item + "\n{% endfor %}\n"
    churten.write(f"roles/web/templates/{name}", "{% set comma = joiner() %}[\n" + loop + "]\n")
    assert rules_for(churten, f"template: {{src: {name}, dest: /a}}") == ["invalid-output"] * is_wrong


# The rule, a template with `@`, what makes it wrong, and what makes it right.
TEMPLATES = [
    ("joined-lines", "host={% if ansible_fqdn %}a{% else %}b{% endif @%}\nport=1\n", "", "+"),
    ("joined-lines", "hosts={% for host in groups.all %}{{ host }},{% endfor %}\n@port=1\n", "", "\n"),
    ("joined-lines", "@  {% if ansible_fqdn %}host: a{% endif %}\n  port: 1\n", "", "#jinja2: trim_blocks: False\n"),
    ("joined-lines", "{% if ansible_fqdn %}host=a@{% endif %}\nport=1\n", "", " "),
    ("misplaced-braces", "echo @\n{# the end #}\n", "${#names[*]}", "{% raw %}${#names[*]}{% endraw %}"),
    ("filter-input", "{% for disk in ansible_local.disks | sort@ %}{{ disk.path }}{% endfor %}", "", "(attribute='a')"),
    ("loop-input", "{% for name, size in ansible_local.get('disks', {})@ %}{{ size }}{% endfor %}", "", ".items()"),
    ("open-quote", 'device: "eth{{ ansible_fqdn }}@\nport: 1\n', "", '"'),
]


@pytest.mark.parametrize(("rule", "template", "wrong", "right"), TEMPLATES)
def test_only_the_wrong_template_is_found(churten: Engine, rule: str, template: str, wrong: str, right: str) -> None:
    for part, expected in ((wrong, [rule]), (right, [])):
        churten.write("roles/web/templates/a.j2", template.replace("@", part))
        assert rules_for(churten, "template: {src: a.j2, dest: /a}") == expected


SCRIPTS = [
    "shell: |\n    # Don't stop here.\n    if test -f /a; then # it's there\n      rm /a\n    fi",
    "shell: |\n    case $1 in\n      a) if true; then echo if; fi ;;\n    esac",
    "shell: |\n    while read name; do echo do; done</names",
    "shell: |\n    cat <<END\n    if (a\n    END",
    "{shell: 'if a:\\n  print(1)', args: {executable: /usr/bin/python3}}",
    "shell: '[ -n ${names[0]} ] && echo \"if (\"'",
]


@pytest.mark.parametrize("task", SCRIPTS)
def test_a_sound_script_is_left_alone(churten: Engine, task: str) -> None:
    assert rules_for(churten, task) == []
