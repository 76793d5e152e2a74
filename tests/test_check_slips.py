"""Projects that differ in one spot, of which `churten check` faults only the wrong one."""

import json

import pytest
from harness import Engine

TASKS, DEFAULTS, TEMPLATE = "roles/web/tasks/main.yml", "roles/web/defaults/main.yml", "roles/web/templates/a.j2"
SHOW = "- debug:\n    msg: >-\n      {{ %s }}\n"
WHEN = "- ping:\n  when: >-\n    %s\n"
LOAD = "- {command: w, register: load}\n"
ONE_ROLE = {TASKS: "- ping:\n"}
Files = dict[str, str]


def findings(churten: Engine, files: Files, part: str = "", *flags: str) -> list[str]:
    """With `part` for each `@`."""
    for name, text in files.items():
        churten.write(name, text.replace("@", part))
    return [finding["rule"] for finding in json.loads(churten.run("check", "--format", "json", *flags).stdout)]


def rendering(template: str, name: str = "a.j2") -> Files:
    return {TASKS: f"- template: {{src: {name}, dest: /a}}\n", f"roles/web/templates/{name}": template}


# The rule, the files, what makes them wrong, and what makes them right.
SLIPS = {
    "variable in quotes": ("faulty-logic", {TASKS: WHEN % "@ == 'Debian'"}, "'ansible_os_family'", "ansible_os_family"),
    "host in quotes": (
        "faulty-logic",
        {TASKS: WHEN % "@ in groups['web']"},
        "'inventory_hostname'",
        "inventory_hostname",
    ),
    "output on the wrong side of `in`": (
        "faulty-logic",
        {TASKS: LOAD + WHEN % "@"},
        "load.stdout in 'load average'",
        "'load average' in load.stdout",
    ),
    "neither none nor empty, with `or`": (
        "faulty-logic",
        {TASKS: WHEN % "ansible_local.zone is not none @ ansible_local.zone != ''"},
        "or",
        "and",
    ),
    "operator after the braces": (
        "misplaced-braces",
        {TASKS: "- set_fact: {next_port: '{{ ansible_local.port @'}"},
        "}} + 1",
        "+ 1 }}",
    ),
    "`not` before the braces": (
        "misplaced-braces",
        {TASKS: "- set_fact: {is_off: '@ ansible_local.on }}'}"},
        "not {{",
        "{{ not",
    ),
    "dictionary for `with_items`": (
        "missing-attribute",
        {
            "site.yml": "- hosts: all\n  vars: {ports: {a: 1}}\n  tasks: [{command: 'w {{ item.key }}', @: '{{ ports }}'}]\n"
        },
        "with_items",
        "with_dict",
    ),
    "name among dictionaries": (
        "never-equal",
        {DEFAULTS: "web_users: [{name: a}]", TASKS: WHEN % "'a' in web_users@"},
        "",
        " | map(attribute='name')",
    ),
    "list that is compared with `true`": (
        "never-equal",
        {TASKS: WHEN % "group_names | intersect(['a']) @"},
        "== true",
        "| length > 0",
    ),
    "version as a number": (
        "filter-input",
        {DEFAULTS: "web_version: 1.2.3", TASKS: WHEN % "web_version @"},
        "| float > 1.1",
        "is version('1.1', '>')",
    ),
    "operator within a version": (
        "filter-input",
        {TASKS: WHEN % "ansible_distribution_version is version(@)"},
        "'>=8'",
        "'8', '>='",
    ),
    "`hostvars` beside itself, behind `default`": (
        "undefined-variable",
        {TASKS: SHOW % "@[inventory_hostname].ansible_host | default(hostvars[inventory_hostname].inventory_hostname)"},
        "hostvas",
        "hostvars",
    ),
    "variable that only some runs have": (
        "undefined-variable",
        {TASKS: WHEN % "@ is defined"},
        "ansible_limt",
        "ansible_limit",
    ),
    "`set`, where another template has the right one": (
        "undefined-variable",
        {
            **ONE_ROLE,
            TEMPLATE: "{% set @ = 1 %}{{ server }}",
            "roles/web/templates/b.j2": "{% set server = 1 %}{{ server }}",
        },
        "servr",
        "server",
    ),
    "second variable of a `for`, where another template has the right one": (
        "idle-loop",
        {
            **ONE_ROLE,
            TEMPLATE: "{% for name, @ in groups.items() %}{{ name }}{{ hosts }}{% endfor %}",
            "roles/web/templates/b.j2": "{% set hosts = 1 %}{{ hosts }}",
        },
        "hsts",
        "hosts",
    ),
    "member of a local fact, beside the right one": (
        "missing-attribute",
        {TASKS: WHEN % "ansible_local.@ is defined" + 2 * (SHOW % "ansible_local.gunicorn.port")},
        "guniorn",
        "gunicorn",
    ),
    "member that no item has yet": (
        "missing-attribute",
        {TASKS: "- user:\n    name: a\n    comment: '{{ item.@ | default(omit) }}'\n  loop: [{id: 1}]\n"},
        "coment",
        "comment",
    ),
    "key that makes a file a playbook": (
        "invalid-playbook",
        {**ONE_ROLE, "all.yml": "- @: web.yml", "web.yml": "- hosts: all"},
        "import_playbok",
        "import_playbook",
    ),
    "member that `selectattr` asks for": (
        "missing-attribute",
        {DEFAULTS: "web_sites: []", TASKS: SHOW % "web_sites | selectattr('@', 'defined')"},
        "stae",
        "state",
    ),
    "member that `map` takes": (
        "missing-attribute",
        {
            DEFAULTS: "web_sites: []",
            TASKS: SHOW % "web_sites | map(attribute='@')" + 2 * (SHOW % "(web_sites | first).redirects"),
        },
        "rediects",
        "redirects",
    ),
    "method of a dictionary that users fill": (
        "invalid-call",
        {DEFAULTS: "web_options: {}", TASKS: SHOW % "web_options.@()"},
        "ites",
        "items",
    ),
    "argument of a method": (
        "undefined-variable",
        {DEFAULTS: "{web_ports: {a: 1}, web_kind: a}", TASKS: SHOW % "web_ports.get(@)"},
        "flavour",
        "web_kind",
    ),
    "fact in a name for `with_first_found`": (
        "missing-attribute",
        {
            TASKS: "- include_vars: '{{ item }}'\n  with_first_found: ['{{ ansible_facts.@ }}.yml', other.yml]\n",
            "roles/web/vars/other.yml": "{}",
        },
        "os_amily",
        "os_family",
    ),
    "`set` of a name that is a default too": (
        "lost-assignment",
        {**rendering("{% set @ = 2 %}{{ limit }}"), DEFAULTS: "limit: 1"},
        "liit",
        "limit",
    ),
    "variable of a template's loop, behind `default`": (
        "undefined-variable",
        rendering(
            "{% for service in ansible_mounts %}\n{{ service }}\n" + "#\n" * 300 + "{{ @.on | d(1) }}{% endfor %}"
        ),
        "serice",
        "service",
    ),
    "`localhost` as a play's hosts": (
        "never-equal",
        {"site.yml": "- {hosts: @, tasks: [ping: ]}"},
        "localhst",
        "localhost",
    ),
    "group among a play's hosts": (
        "never-equal",
        {"site.yml": "- {hosts: 'web:&@'}\n" + 3 * "- hosts: staging\n"},
        "stging",
        "staging",
    ),
    "group as an attribute": (
        "never-equal",
        {"site.yml": 3 * "- hosts: master\n", TASKS: SHOW % "groups.@[0]"},
        "mater",
        "master",
    ),
    "variable for one system": (
        "unused-setting",
        {
            TASKS: "- include_vars: '{{ ansible_os_family }}.yml'\n" + SHOW % "web_packages | default([])",
            "roles/web/vars/Debian.yml": "web_packages: [a]",
            "roles/web/vars/RedHat.yml": "@: [b]",
        },
        "web_pckages",
        "web_packages",
    ),
    "variable of one of two tasks": (
        "unused-setting",
        {
            TASKS: "".join(f"- include_tasks: link.yml\n  vars:\n    {name}: a\n" for name in ("link_name", "@")),
            "roles/web/tasks/link.yml": SHOW % "link_name | default('b')",
        },
        "link_nme",
        "link_name",
    ),
    "state of a package": ("invalid-choice", {TASKS: "- package: {name: git, state: @}"}, "prsent", "present"),
    "state for a module that is not installed": (
        "invalid-choice",
        {TASKS: "- acme.site.bucket: {name: a, state: @}"},
        "absnet",
        "absent",
    ),
    "member before a filter and `default`": (
        "missing-attribute",
        {TASKS: LOAD + SHOW % "load.@ | trim | default('')"},
        "stdot",
        "stdout",
    ),
    "member of a result with two slips, behind `default`": (
        "missing-attribute",
        {TASKS: LOAD + SHOW % "load.@ | default([])"},
        "stdoutline",
        "stdout_lines",
    ),
    "misspelt output that has been copied": (
        "missing-attribute",
        {TASKS: "- {acme.site.run: , register: load}\n" + 3 * (SHOW % "load.@")},
        "stdot",
        "stdout",
    ),
    "loop over the name of a value that is not known": (
        "loop-input",
        {DEFAULTS: "web_sites: '{{ ansible_local.sites }}'", TASKS: "- debug: {var: item}\n  with_items: @\n"},
        "web_sites",
        "'{{ web_sites }}'",
    ),
    "own variable of a role that its tests know by another name": (
        "undefined-variable",
        {
            "meta/main.yml": "{galaxy_info: {description: swift}, dependencies: [acme.pinning]}",
            "defaults/main.yml": "swift_dir: /a",
            "tasks/main.yml": SHOW % "swift_dir" + SHOW % "swift_@dir",
            "tests/test.yml": "- {hosts: all, roles: [os_swift]}",
        },
        "lock_",
        "",
    ),
    "one of the names for `with_first_found`": (
        "undefined-variable",
        {
            TASKS: "- include_vars: '{{ item }}'\n  with_first_found:\n    - '{{ @ }}/vars/a.yml'\n"
            "    - '{{ role_path }}/vars/b.yml'\n",
            "roles/web/vars/b.yml": "{}",
        },
        "rolepath",
        "role_path",
    ),
    "`src` of a link that may be removed": (
        "missing-parameter",
        {
            TASKS: "- file:\n    path: /a\n    src: /b/{{ inventory_hostname }}\n"
            "    state: \"{{ 'link' if ansible_local.on else '@' }}\"\n"
        },
        "absent",
        "hard",
    ),
    "content as `src`": (
        "unlikely-argument",
        {TASKS: "- copy:\n    dest: /a\n    @: \"{{ lookup('url', 'https://example.com') }}\"\n"},
        "src",
        "content",
    ),
    "list of packages that goes on as in a script": (
        "literal-argument",
        {TASKS: "- apt:\n    name:\n      - curl@\n      - git\n"},
        " \\",
        "",
    ),
    "third quote": ("open-quote", rendering('name = "{{ inventory_hostname }}"@\n'), '"', ""),
    "another role's variable beside an own one that nothing reads": (
        "undefined-variable",
        {
            "site.yml": "- {hosts: a, roles: [proxy]}\n- {hosts: b, roles: [web]}",
            "roles/proxy/defaults/main.yml": "proxy_backlog: 1",
            "roles/proxy/tasks/main.yml": SHOW % "proxy_backlog",
            DEFAULTS: "web_backlog: 1",
            TASKS: SHOW % "@_backlog",
        },
        "proxy",
        "web",
    ),
    "task that has lost its dash, with a module that is not installed": (
        "invalid-playbook",
        {TASKS: "- ping:\n@ acme.build.make: {chdir: /a}\n"},
        " ",
        "-",
    ),
    "such a module in place of a play's tasks": (
        "invalid-playbook",
        {"site.yml": "- hosts: all\n  @acme.build.make: {chdir: /a}\n"},
        "",
        "tasks:\n    - ",
    ),
    "line of a script that starts with a pipe": (
        "shell-syntax",
        {TASKS: "- shell: |\n    getent passwd@\n    | wc -l\n"},
        "",
        " \\",
    ),
    "name without a value": ("missing-parameter", {TASKS: "- pip:\n    name:@\n    state: latest\n"}, "", " pip"),
    "exclusive key in a loop": (
        "unlikely-argument",
        {TASKS: "- authorized_key: {user: '@', key: '{{ item }}', exclusive: true}\n  loop: [a, b]\n"},
        "deploy",
        "{{ item }}",
    ),
    "wildcard in the directory of `find`": ("literal-argument", {TASKS: "- find: {paths: /home/@/.ssh}"}, "*", "a"),
    "group in a line that is commented out": (
        "literal-argument",
        {TASKS: "- lineinfile: {path: /a, regexp: (a), line: '#\\1'@}"},
        "",
        ", backrefs: true",
    ),
    "conversion after the braces": (
        "misplaced-braces",
        {TASKS: "- set_fact: {port: '{{ ansible_local.port @'}"},
        "}} | int",
        "| int }}",
    ),
    "groups of a search behind `default`": (
        "filter-input",
        {TASKS: LOAD + SHOW % "load.stdout | regex_search('a(.*)', '\\\\1') | default(['b'], true)@ | trim"},
        "",
        " | first",
    ),
    "default of what a task may have set": (
        "unfit-default",
        {
            TASKS: "- set_fact: {ready: '{{ groups.all }}'}\n  when: ansible_local.on\n"
            + WHEN % "ready | default(@) | length > 0"
        },
        "0",
        "[]",
    ),
    "key without quotes that is a variable elsewhere": (
        "undefined-variable",
        {
            "group_vars/db.yml": "bastion: a",
            TASKS: WHEN % "@ in hostvars[inventory_hostname] and hostvars[inventory_hostname].bastion != ''",
        },
        "bastion",
        "'bastion'",
    ),
    "name of what a branch asks about": (
        "misplaced-braces",
        rendering("{% if rate_limit is defined %}\nLIMIT=@\n{% endif %}\n"),
        "rate_limit",
        "{{ rate_limit }}",
    ),
    "name of a default as a setting": (
        "misplaced-braces",
        {**rendering("root = @\n"), DEFAULTS: "web_document_root: /srv"},
        "web_document_root",
        "{{ web_document_root }}",
    ),
    "quotes around all of a content": (
        "yaml-surprise",
        {TASKS: "- copy:\n    dest: /a.pem\n    content: |\n      @{{ ansible_local.key }}@\n"},
        '"',
        "",
    ),
    "whole result beside `or`": (
        "pointless-test",
        {TASKS: LOAD + SHOW % "1 if load@ or load.rc else 2"},
        "",
        ".changed",
    ),
    "loop over a bare member of a result": (
        "loop-input",
        {"README.md": "`old_logs`", TASKS: "- debug: {var: item}\n  with_items: @\n"},
        "old_logs.files",
        "'{{ old_logs.files }}'",
    ),
    "task's own variable under another task's name": (
        "undefined-variable",
        {
            TASKS: SHOW % "web_user_name" + "  vars:\n    web_@_name: a\n",
            "site.yml": "- hosts: all\n  tasks:\n    - debug: {var: web_user_name}\n      vars:\n        web_user_name: a",
        },
        "login",
        "user",
    ),
    "conditions of a list that exclude each other": (
        "faulty-logic",
        {TASKS: "- ping:\n  when:\n    - ansible_fqdn == 'a'\n    - ansible_local.on\n    - ansible_@ == 'b'\n"},
        "fqdn",
        "hostname",
    ),
    "quote after a folded value": (
        "yaml-surprise",
        {DEFAULTS: "net: >-\n  {{ ansible_fqdn }}@\n", TASKS: SHOW % "net"},
        '"',
        "",
    ),
    "quote after the last value of a line": (
        "yaml-surprise",
        {TASKS: '- lineinfile:\n    path: /a\n    line: "origin = @{{ ansible_fqdn }}\'"\n'},
        "",
        "'",
    ),
    "result under another role's name": (
        "undefined-variable",
        {TASKS: "- command: w\n  register: @\n" + SHOW % "load.stdout", "roles/db/tasks/main.yml": LOAD},
        "uptime",
        "load",
    ),
    "parameter with a word less": (
        "unused-setting",
        {
            "site.yml": "- {hosts: all, roles: [{role: web, web_@tag: a}]}",
            DEFAULTS: "web_image_tag: b\nport: 1",
            TASKS: SHOW % "web_image_tag ~ port",
        },
        "",
        "image_",
    ),
    "include that gives another name": (
        "undefined-variable",
        {
            TASKS: "- include_tasks: a.yml\n  vars:\n    site_name: a\n- include_tasks: a.yml\n  vars:\n    site_@name: b",
            "roles/web/tasks/a.yml": SHOW % "site_name",
        },
        "short_",
        "",
    ),
    "guard with a word more": (
        "undefined-variable",
        {"README.md": "`proxy_url`", TASKS: WHEN % "proxy_@url is defined and proxy_url | length > 0"},
        "host_",
        "",
    ),
    "default that only the README lists": (
        "undefined-variable",
        {
            "roles/web/README.md": "".join(f"    web_{letter}: a\n" for letter in "abcdef"),
            DEFAULTS: "".join(f"web_{letter}: a\n" for letter in "abcde") + "@",
            TASKS: SHOW % " ~ ".join(f"web_{letter}" for letter in "abcdef"),
        },
        "",
        "web_f: a",
    ),
    "handler with another verb, beside a missing role": (
        "missing-handler",
        {
            "site.yml": "- {hosts: all, roles: [acme.base, web]}",
            TASKS: "- {command: w, notify: @ nginx}",
            "roles/web/handlers/main.yml": "- name: restart nginx\n  ping:",
        },
        "reload",
        "restart",
    ),
    "handler that is only a module's argument": (
        "missing-handler",
        {
            TASKS: "- {command: w, notify: @}",
            "roles/web/handlers/main.yml": "- name: Restart\n  service:\n    name: nginx\n    enabled: true\n",
            "roles/db/handlers/main.yml": "- name: Stop\n  service:\n    name: '{{ ansible_fqdn }}'\n    state: stopped",
        },
        "nginx",
        "Restart",
    ),
    "input in a loop with two names": (
        "loop-input",
        {"README.md": "`web_limits`", **rendering("{% for name, limit in web_limits@ %}{{ name }}{% endfor %}")},
        "",
        ".items()",
    ),
    "type from the group of a play": (
        "filter-input",
        {
            "site.yml": "- {hosts: web-eu, tasks: [debug: {msg: '{{ site_ports | dict2items }}'}]}",
            "group_vars/web-eu.yml": "site_ports: @",
            "group_vars/db.yml": "site_ports: [5432]",
        },
        "[80]",
        "{http: 80}",
    ),
    "type from the only inventory": (
        "filter-input",
        {TASKS: SHOW % "site_ports | dict2items", "inventory/group_vars/all.yml": "site_ports: @"},
        "[80]",
        "{http: 80}",
    ),
    "pattern with two stars": ("invalid-pattern", {TASKS: "- replace: {path: /a, regexp: '/@ Setup'}"}, "**", "*"),
    "quotes within a path": ("yaml-surprise", {TASKS: "- stat:\n    path: /etc/a-@{{ ansible_fqdn }}@.conf"}, "'", ""),
    "quotes around a password": (
        "yaml-surprise",
        {**ONE_ROLE, DEFAULTS: "web_password: >-\n  @{{ ansible_fqdn }}@"},
        '"',
        "",
    ),
    "name within its own value": ("literal-argument", {TASKS: "- apt: pkg=@curl"}, "pkg=", ""),
    "negated result": ("pointless-test", {TASKS: LOAD + WHEN % "not load@"}, "", ".stdout"),
    "test without its subject": (
        "faulty-logic",
        {"README.md": "`string`", TASKS: WHEN % "ansible_local.ports is iterable and @ string"},
        "not",
        "ansible_local.ports is not",
    ),
    "guard with another digit": (
        "faulty-logic",
        rendering("{% if ansible_local.ip@ is defined %}{{ ansible_local.ip6 }}{% endif %}"),
        "4",
        "6",
    ),
    "handler among the arguments": (
        "misplaced-keyword",
        {
            TASKS: "- acme.site.reload:\n    port: 1\n@notify: Restart\n",
            "roles/web/handlers/main.yml": "- name: Restart\n  ping:",
        },
        "    ",
        "  ",
    ),
    "handler with a word less, beside a missing role": (
        "missing-handler",
        {
            "site.yml": "- {hosts: all, roles: [acme.base, web]}",
            TASKS: "- {command: w, notify: Start@ the pools}",
            "roles/web/handlers/main.yml": "- name: Start/Stop the pools\n  ping:",
        },
        "",
        "/Stop",
    ),
    "list after a quoted word": (
        "parameter-type",
        {TASKS: LOAD + """- shell: 'sed -i "s/a/{{ ansible_fqdn }}/" {{ load.stdout_lines@ }}'"""},
        "",
        " | first",
    ),
    "member with its words swapped": (
        "missing-attribute",
        {DEFAULTS: "web_site: {}\nweb_other:\n  mail_template_html: a", TASKS: SHOW % "web_site.mail_@"},
        "html_template",
        "template_html",
    ),
    "member beside its key": (
        "missing-attribute",
        {DEFAULTS: "web_site: {}", **rendering("timeout = {{ web_site.@ }}")},
        "timeot",
        "timeout",
    ),
    "word in other letter case": (
        "never-equal",
        {DEFAULTS: "web_site: {}\nweb_other:\n  system: BackBox", TASKS: WHEN % "web_site.system == '@'"},
        "Backbox",
        "BackBox",
    ),
    "string that a condition takes for a switch": (
        "non-boolean-condition",
        {"README.md": "`web_range`", TASKS: "- debug:\n    msg: \"{{ web_range.split('-') }}\"\n  when: web_range@"},
        "",
        " is defined",
    ),
    "empty version": (
        "unfit-default",
        {DEFAULTS: "web_version: ''", TASKS: WHEN % "@web_version is version('2', '>')"},
        "",
        "web_version | length == 0 or ",
    ),
    "parameter without the role's prefix": (
        "unused-setting",
        {
            "site.yml": "- {hosts: all, tasks: [{include_role: {name: web}, vars: {@state: absent}}]}",
            DEFAULTS: "web_state: present\nweb_name: a",
            TASKS: "- user: {name: '{{ web_name }}', state: '{{ web_state }}'}",
        },
        "",
        "web_",
    ),
    "key with its neighbour's variable": (
        "unused-setting",
        {DEFAULTS: "web_body: a\nweb_sound: b", **rendering("body={{ web_body }}\nsound={{ web_@ }}\n")},
        "body",
        "sound",
    ),
    "word that stands nowhere else": (
        "never-equal",
        {DEFAULTS: "web_mode: cluster", "README.md": "A cluster, or no cluster.", TASKS: WHEN % "'@' in group_names"},
        "clsuter",
        "cluster",
    ),
    "group that stands nowhere else": (
        "never-equal",
        {"hosts": "[workers]\na\n[workers:vars]\n", "README.md": "Add workers.", TASKS: SHOW % "groups['@']"},
        "wrokers",
        "workers",
    ),
    "member beside its sibling": (
        "missing-attribute",
        {DEFAULTS: "web_site: {}", TASKS: SHOW % "web_site.port" + SHOW % "web_site.@"},
        "prot",
        "port",
    ),
    "usual member of an unknown result": (
        "missing-attribute",
        {TASKS: "- {acme.site.probe: , register: load}\n" + SHOW % "load.@"},
        "stdotu",
        "stdout",
    ),
    "fact that nothing reads": (
        "unused-setting",
        {TASKS: "- set_fact: {site_root: /a}\n- ping:\n- set_fact:\n    @: /b\n" + SHOW % "site_root"},
        "site_rot",
        "site_root",
    ),
    "result that nothing reads": (
        "unused-setting",
        {TASKS: "- {command: a, register: status}\n- {command: b, register: @}\n" + SHOW % "status.stdout"},
        "stauts",
        "status",
    ),
    "guard for a near name": (
        "undefined-variable",
        {"README.md": "Set `web_proxy`.", TASKS: WHEN % "@ is defined and web_proxy == 'a'"},
        "web_prxoy",
        "web_proxy",
    ),
    "word without quotes": (
        "undefined-variable",
        {DEFAULTS: "web_state: present\n", TASKS: WHEN % "web_state == @"},
        "present",
        "'present'",
    ),
    "key without quotes": (
        "undefined-variable",
        {DEFAULTS: "web_site:\n  port: 1\n", TASKS: SHOW % "web_site[@] | default(2)"},
        "port",
        "'port'",
    ),
    "switch as YAML has it": ("undefined-variable", {TASKS: SHOW % "ansible_local.web | default(@)"}, "yes", "true"),
    "variable of another task": (
        "undefined-variable",
        {TASKS: "- {debug: {var: site_root}, vars: {site_root: /a}}\n- {file: {path: '{{ site_root }}'}@}\n"},
        "",
        ", vars: {site_root: /a}",
    ),
    "whole loop before its conditions": (
        "undefined-variable",
        {TASKS: "- {debug: {var: item}, loop: ['{{ site_root }}'], when: [@item | length > 0]}"},
        "",
        "site_root is defined, ",
    ),
    "square brackets for braces": (
        "misplaced-braces",
        {DEFAULTS: "web_port: 1", TASKS: SHOW % "web_port" + "- debug: {msg: 'On @'}"},
        "{[ web_port ]}",
        "{{ web_port }}",
    ),
    "half a brace in a keyword": (
        "misplaced-braces",
        {DEFAULTS: "web_host: a", TASKS: "- {ping: , delegate_to: '@{ web_host }}'}"},
        "",
        "{",
    ),
    "bare name as an argument": (
        "misplaced-braces",
        {DEFAULTS: "web_login_shell: /bin/sh", TASKS: "- user: {name: a, shell: @}"},
        "web_login_shell",
        "'{{ web_login_shell }}'",
    ),
    "variable in quotes as a key": (
        "misplaced-braces",
        {DEFAULTS: "web_packages: {Debian: a}", TASKS: SHOW % "web_packages[@] | default('b')"},
        "'ansible_os_family'",
        "ansible_os_family",
    ),
    "name of a host's variable without quotes": (
        "misplaced-braces",
        {TASKS: SHOW % "hostvars[groups.all[0]][@]"},
        "ansible_host",
        "'ansible_host'",
    ),
    "bare input as a loop": (
        "loop-input",
        {"README.md": "Set `web_sites`.", TASKS: SHOW % "web_sites" + "- {debug: {var: item}, with_items: @}"},
        "web_sites",
        "'{{ web_sites }}'",
    ),
    "pairs of a dictionary": (
        "loop-input",
        {DEFAULTS: "web_limits: {}", **rendering("{% for name, size in web_limits@ %}{{ name, size }}{% endfor %}")},
        "",
        ".items()",
    ),
    "template's loop under another name": (
        "idle-loop",
        {"README.md": "Each `server`.", **rendering("{% for @ in groups.all %}{{ server }}\n{% endfor %}")},
        "sevrer",
        "server",
    ),
    "task's loop under another name": (
        "idle-loop",
        {
            TASKS: "- {debug: {var: site}, loop: [1], loop_control: {loop_var: site}}\n"
            "- {debug: {msg: '{{ site }}'}, loop: '{{ groups.all }}'@}\n"
        },
        "",
        ", loop_control: {loop_var: site}",
    ),
    "list as a switch": (
        "unfit-default",
        {DEFAULTS: "web_sites: []", TASKS: WHEN % "web_sites | @"},
        "bool",
        "count > 0",
    ),
    "list against a number": (
        "unfit-default",
        {DEFAULTS: "web_sites: []", TASKS: WHEN % "web_sites@ > 0"},
        "",
        " | count",
    ),
    "condition without else": (
        "missing-else",
        {DEFAULTS: "web_is_guest: \"{{ true if ansible_system == 'Linux'@ }}\"", TASKS: WHEN % "web_is_guest"},
        "",
        " else false",
    ),
    "list in a script": (
        "parameter-type",
        {DEFAULTS: "web_flags: [-a, -b]", **rendering("run {{ web_flags@ }}\n", "a.sh.j2")},
        "",
        " | join(' ')",
    ),
    "result in a file": (
        "parameter-type",
        {TASKS: LOAD + "- template: {src: a.j2, dest: /a}\n", TEMPLATE: "load={{ load@ }}\n"},
        "",
        ".stdout",
    ),
    "item without its dash": ("yaml-surprise", {**ONE_ROLE, DEFAULTS: "web_tools:\n  - git\n  @ curl\n"}, " ", "-"),
    "members without a comma": (
        "invalid-output",
        rendering('{\n  "a": "{{ ansible_fqdn }}"@\n  "b": 1\n}', "a.json.j2"),
        "",
        ",",
    ),
    "open quote in JSON": (
        "open-quote",
        rendering('{\n  "a": "{{ ansible_fqdn }}@\n  "b": 1\n}', "a.json.j2"),
        "",
        '",',
    ),
    "boolean in JavaScript": (
        "python-in-json",
        {DEFAULTS: "web_debug: false", **rendering("debug: {{ web_debug@ }},", "a.js.j2")},
        "",
        " | to_json",
    ),
    "default as a function": (
        "invalid-call",
        {"vars/a.yml": "default: 1", TASKS: SHOW % "ansible_local.a@default(1)"},
        " or ",
        " | ",
    ),
    "format for a package manager": ("never-equal", {TASKS: WHEN % "ansible_pkg_mgr == '@'"}, "rpm", "yum"),
    "template among private files": (
        "missing-file",
        {"site.yml": "- {hosts: a, tasks: [template: {src: @/a.env, dest: /a}]}"},
        "web",
        "secret_vars",
    ),
    "quote in a content": (
        "open-quote",
        {TASKS: '- copy:\n    dest: /a\n    content: |\n      name = @web"\n'},
        "",
        '"',
    ),
}


@pytest.mark.parametrize(("rule", "files", "wrong", "right"), SLIPS.values(), ids=SLIPS)
def test_only_the_slip_is_found(churten: Engine, rule: str, files: Files, wrong: str, right: str) -> None:
    assert findings(churten, files, wrong) == [rule]
    assert findings(churten, files, right) == []


BOOLEAN = "groups | @ > 0"
VALUE = "'{{ groups | @ }}'"
PLACES = {
    "template without .j2": {**ONE_ROLE, DEFAULTS: "web_ports: [1]", "roles/web/templates/a": "{{ web_ports | @ }}"},
    "condition of a missing role": {"site.yml": f"- {{hosts: all, roles: [{{role: acme.base, when: {BOOLEAN}}}]}}"},
    "parameter of a missing role": {"site.yml": f"- {{hosts: all, roles: [{{role: acme.base, site_port: {VALUE}}}]}}"},
    "keyword of a missing role": {"site.yml": f"- {{hosts: all, roles: [{{role: acme.base, port: {VALUE}}}]}}"},
    "import of a missing role": {TASKS: f"- {{import_role: {{name: acme.base}}, when: {BOOLEAN}}}"},
    "missing dependency": {
        **ONE_ROLE,
        "roles/web/meta/main.yml": f"dependencies: [{{role: acme.base, site_port: {VALUE}}}]",
    },
    "keyword of a play without tasks": {"site.yml": f"- {{hosts: all, remote_user: {VALUE}}}"},
    "string in a lookup": {TASKS: SHOW % "lookup('env', 'A{{ groups | @ }}')"},
    "block with defaults for a missing collection": {
        TASKS: f"- {{module_defaults: {{group/acme.site.all: {{}}}}, block: [{{ping: , when: {BOOLEAN}}}]}}"
    },
    "variables of an import_playbook": {
        "site.yml": f"- {{import_playbook: web.yml, vars: {{port: {VALUE}}}}}",
        "web.yml": "- {hosts: all, vars: {a: 1}, tasks: [ping: ]}",
    },
    "variables far below vars": {**ONE_ROLE, "vars/europe/north/web/main.yml": f"port: {VALUE}"},
}


@pytest.mark.parametrize("files", PLACES.values(), ids=PLACES)
def test_a_mistake_is_found_wherever_it_stands(churten: Engine, files: Files) -> None:
    assert findings(churten, files, "strnig") == ["unknown-plugin"]
    assert findings(churten, files, "length") == []


OUTDATED = {
    "braces in a condition": ("2.18", {TASKS: WHEN % "{{ groups | length }} > 0"}),
    "braces in an assert": ("2.18", {TASKS: "- assert: {that: '{{ groups | length }} > 0'}"}),
    "list of vars": ("2.17", {"site.yml": "- {hosts: all, vars: [a: 1], tasks: [{debug: {var: a}, vars: [b: 1]}]}"}),
    "include of a playbook": ("2.11", {"site.yml": "- include: web.yml\n- hosts: a", "web.yml": "- hosts: all"}),
}


@pytest.mark.parametrize(("version", "files"), OUTDATED.values(), ids=OUTDATED)
def test_an_outdated_form_is_one_finding_and_none_in_its_time(churten: Engine, version: str, files: Files) -> None:
    assert len(findings(churten, files)) == 1
    assert findings(churten, files, "", "--ansible-version", version) == []


ONE_CAUSE = {
    "words that stand alone": {TASKS: LOAD + WHEN % "'up' and 'one user' and 'load average' and '1' in load.stdout"},
    "test of a name that was not renamed": {
        **rendering("{% if java8_home is defined %}{{ java9_home }}{% endif %}"),
        DEFAULTS: "java9_home: /opt",
    },
    "missing roles": {
        **ONE_ROLE,
        **{f"{role}.yml": f"- {{hosts: a, roles: [{role}]}}" for role in ("postfix", "database", "resolver")},
    },
    "inputs of a file": {TASKS: "".join(SHOW % name for name in ("region", "tenant", "flavor", "subnet"))},
    "warn": {TASKS: "- command: {cmd: w, warn: false}\n- shell: {cmd: w, warn: false}\n"},
    "groups that a sample inventory lacks": {
        "ansible.cfg": "[defaults]\ninventory = inventory/hosts\n",
        "inventory/hosts": "[web]\na\n",
        "site.yml": "- {hosts: web, tasks: [ping: ]}",
        **{f"inventory/group_vars/{group}.yml": "port: 1" for group in ("db", "mail", "dns", "cache")},
    },
}


@pytest.mark.parametrize("files", ONE_CAUSE.values(), ids=ONE_CAUSE)
def test_one_cause_is_one_finding(churten: Engine, files: Files) -> None:
    assert len(findings(churten, files)) == 1


def test_a_template_that_may_be_another_tools_is_named_as_left_out(churten: Engine) -> None:
    assert findings(churten, {**ONE_ROLE, "roles/web/templates/chart.yaml": "name: {{ .Values.name }}"}) == []
    churten.run("check").expect(0, "no task is known to use them", "chart.yaml")


RIGHT = {
    "two variables of the environment": {
        TASKS: 2 * (SHOW % "ansible_env.http_proxy") + SHOW % "ansible_env.https_proxy ~ 'https://a'"
    },
    "private half of a pair of keys": {
        "site.yml": "- {hosts: all, tasks: [{copy: {src: '{{ item }}', dest: /a/}, loop: [runner, runner.pub]}]}"
    },
    "input that a task gives another playbook with `-e`": {
        "ansible.cfg": "[defaults]\ninventory = hosts\n",
        "hosts": "a",
        "site.yml": "- {hosts: all, tasks: [{command: 'ansible-playbook hook.yml -e stage={{ stage }}', vars: {stage: a}}]}",
        "hook.yml": "- {hosts: all, tasks: [debug: {msg: '{{ stage }}'}]}",
    },
    "parameter that an `env variable` may give": {
        "roles/web/library/zone.py": "DOCUMENTATION = 'options: {key: {required: true, description: Or an env variable}}'\n",
        TASKS: "- zone:",
    },
    "default of the same key as a value whose type is tested": {
        DEFAULTS: "web_defaults: {name: a, limits: {files: 1}}",
        TASKS: SHOW % "web_defaults[item] | combine(vars[item]) if vars[item] is mapping else 1"
        + "  loop: '{{ web_defaults | list }}'\n",
    },
    "templates that a role's users bring, and its test does not": {
        DEFAULTS: "web_sites: []",
        TASKS: "- template: {src: 'sites/{{ item }}', dest: /a}\n  loop: '{{ web_sites }}'\n",
        "tests/site.yml": "- {hosts: all, roles: [../roles/web]}",
    },
    "defaults for a module that is not installed": {
        "site.yml": "- {hosts: all, module_defaults: {acme.build.make: {}, group/acme.build.all: {}}, tasks: [ping: ]}"
    },
    "value as its own default": {TASKS: SHOW % "ansible_local.port | default(ansible_local.port)"},
    "old name in a list beside the new one": {
        DEFAULTS: "web__ports: []\nweb__all:\n  - '{{ web__ports }}'\n  - '{{ web_ports | d([]) }}'\n",
        TASKS: SHOW % "web__all",
    },
    "role's own test that lacks another role": {
        TASKS: SHOW % "db_port",
        "roles/db/defaults/main.yml": "db_port: 1",
        "roles/db/tasks/main.yml": SHOW % "db_port",
        "site.yml": "- {hosts: all, roles: [db, web]}",
        "roles/web/tests/test.yml": "- {hosts: all, roles: [web]}",
    },
    "role within one that Galaxy brings": {"site.yml": "- {hosts: all, roles: [acme.web/environment]}"},
    "quote that a pattern's group opens": {
        TASKS: "- replace:\n    path: /a\n    regexp: ^(A='.*)'\n    replace: \\1 {{ ansible_fqdn }}'\n"
    },
    "call that is meant to fail": {
        TASKS: "- block:\n    - apt: {name: a, deb: b}\n    - fail:\n  rescue:\n    - ping:\n",
    },
    "test playbook beside an inventory for production": {
        "ansible.cfg": "[defaults]\ninventory = inventory/hosts\n",
        "inventory/hosts": "[web]\na\n",
        "tests/site.yml": "- {hosts: all, tasks: [debug: {msg: '{{ web_port }}'}]}",
        "tests/inventory/group_vars/all.yml": "web_port: 1",
    },
    "`no` in a Python file": {**rendering("debug = {{ web_debug }}", "settings.py"), DEFAULTS: "web_debug: no"},
    "project's own module with a builtin's name": {
        "plugins/modules/user.py": "",
        "site.yml": "- {hosts: all, tasks: [user: {server: a, login: b}]}",
    },
    "skeleton of a playbook": {**ONE_ROLE, "upgrade.template.yml": "- import_playbook: steps.yml"},
    "handler of a missing role": {
        "site.yml": "- {hosts: all, roles: [acme.uwsgi, web]}",
        TASKS: "- {command: w, notify: Restart uwsgi services}",
        "roles/web/handlers/main.yml": "- name: Restart web services\n  ping:",
    },
    "URL after `>`": {TASKS: "- unarchive:\n    dest: /a\n    remote_src: true\n    src: >\n      https://a.org/a\n"},
    "content compared in Base64": {
        TASKS: "- {slurp: {src: /a}, register: old}\n" + WHEN % "old.content != ('on' | b64encode)"
    },
    "condition that a plugin is given": {TASKS: "- acme.site.run:\n    when: '{{ ansible_local.when }}'"},
    "name that a vault has with an underscore": {
        "site.yml": "- {hosts: all, tasks: [debug: {var: mail_domain}]}",
        "group_vars/all/vars.yml": "mail_domain: '{{ _mail_domain }}'",
        "group_vars/all/vault.yml": "$ANSIBLE_VAULT;1.1;AES256\n00\n",
    },
    "type that another group has": {
        "site.yml": "- {hosts: web, tasks: [debug: {msg: '{{ site_ports | dict2items }}'}]}",
        "group_vars/db.yml": "site_ports: [5432]",
    },
}


@pytest.mark.parametrize("files", RIGHT.values(), ids=RIGHT)
def test_what_works_has_no_finding(churten: Engine, files: Files) -> None:
    assert findings(churten, files) == []


@pytest.mark.parametrize(("name", "is_suggested"), [("site_db_host", False), ("site_db_prot_", True)])
def test_a_suggestion_is_alike_in_more_than_its_prefix(churten: Engine, name: str, is_suggested: bool) -> None:
    assert findings(churten, {DEFAULTS: "site_db_port: 1", TASKS: SHOW % "site_db_port" + SHOW % name}) != []
    assert ("did you mean `site_db_port`" in churten.run("check").stdout) == is_suggested


@pytest.mark.parametrize(("directory", "severity"), [("vars", "error"), ("environments/all", "warning")])
def test_another_repository_may_bring_a_directory(churten: Engine, directory: str, severity: str) -> None:
    findings(churten, {"site.yml": f"- {{hosts: all, vars_files: [{directory}/site.yml]}}", "vars/other.yml": "a: 1"})
    assert [finding["severity"] for finding in json.loads(churten.run("check", "--format", "json").stdout)] == [
        severity
    ]


@pytest.mark.parametrize(("inventory", "expected"), [("hosts", ["undefined-variable"]), ("private/hosts", [])])
def test_inputs_of_an_inventory_that_is_not_here_are_a_note(
    churten: Engine, inventory: str, expected: list[str]
) -> None:
    inputs = "".join(SHOW % name for name in ("site_region", "site_tenant", "site_flavor"))
    files = {"ansible.cfg": "[defaults]\ninventory = @\n", "hosts": "a", TASKS: inputs, "roles/db/tasks/a.yml": inputs}
    assert findings(churten, files, inventory) == expected
    assert ("an inventory that is not here" in churten.run("check").stderr) == (not expected)


def test_many_inputs_are_a_note_until_an_inventory_is_given(churten: Engine) -> None:
    files = {
        f"roles/role{number}/tasks/main.yml": SHOW % f"input{number}" + SHOW % f"shared{number % 3}"
        for number in range(40)
    }
    assert findings(churten, files) == []
    churten.run("check").expect(0, "an inventory that is not here", "input0")
    assert findings(churten, files, "", "-i", "a,") == ["undefined-variable"]


def test_names_that_have_moved_are_no_findings_without_ansible_core(churten: Engine) -> None:
    churten.write(TASKS, "- {ping: , module_defaults: {zypper: {}}}\n- {flatpak_remote: }")
    churten.write("site.yml", "- {hosts: all, module_defaults: {group/k8s: {}}, roles: [web]}")
    churten.run("check", env={"CHURTEN_PYTHON": "/no/such/python"}).expect(0, "flatpak_remote, group/k8s, zypper")


def test_a_word_without_a_parameters_name_is_called_that(churten: Engine) -> None:
    churten.write(TASKS, "- lineinfile: dest=/a line= on")
    churten.run("check").expect(1, "`lineinfile` takes no words without a name")


def test_variables_after_the_name_of_a_playbook_get_their_way_out(churten: Engine) -> None:
    churten.write("web.yml", "- hosts: all")
    churten.write("site.yml", "- import_playbook: web.yml port=80")
    churten.run("check").expect(1, "put the variables below `vars:`")


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_manual_names_an_input_in_any_encoding(churten: Engine, encoding: str) -> None:
    (churten.directory / "README.md").write_bytes("Setzen Sie `web_zone` für jeden Host.".encode(encoding))
    assert findings(churten, {TASKS: SHOW % "web_zone"}) == []


def test_a_slip_is_as_rare_in_a_file_that_a_link_leads_to(churten: Engine) -> None:
    churten.write("roles/web/tasks/deploy.yml", WHEN % "ansible_local.engine == 'podmn'")
    (churten.directory / "roles/web/tasks/upgrade.yml").symlink_to("deploy.yml")
    assert findings(churten, {TASKS: 3 * (WHEN % "ansible_local.engine == 'podman'")}) == ["never-equal"]
