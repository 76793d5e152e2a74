"""Whole projects, and what `churten check` finds in them."""

import json

import pytest
from harness import Engine

WEB, PLAY = "roles/web/tasks/main.yml", "- hosts: all\n  roles: [%s]\n"
PROXY = {"roles/proxy/defaults/main.yml": "proxy_port: 80\n", "roles/proxy/tasks/main.yml": "- ping:\n"}
SHOW = "- debug: {msg: '{{ %s }}'}\n"
CLONE = {"galaxy.yml": "{namespace: acme, name: site, version: 1.0.0}"}
READ_PORT = "{web_port: 1, web_url: 'http://web:{{ web_port }}'}"
HANDLER = {"roles/web/handlers/main.yml": "- {name: Reload, ping: }\n", WEB: "- {ping: , notify: Restart all}\n"}
COPIED = {**PROXY, "roles/web/defaults/main.yml": "web_port: 81\n", WEB: SHOW % "proxy_port"}
DEFAULTS = "roles/web/defaults/main.yml"
TEMPLATE = "roles/web/templates/a.j2"
BRANCHES = "{% if ansible_hostname %}{% set dev_type = 1 %}{% else %}ELSE{% endif %}{{ dev_type }}"
RENDER = "- template: {src: a.j2, dest: /a}"
NO_COLLECTIONS = "[defaults]\ncollections_path = none\ncollections_scan_sys_path = false\n"
FOR_SYSTEM = "- include_vars: '{{ ansible_os_family }}.yml'\n"
BY_SYSTEM = {
    "roles/web/vars/Debian.yml": "web_package: apache2\nweb_user: www-data\n",
    "roles/web/vars/RedHat.yml": "web_package: httpd\n",
}
VAULT = {"group_vars/all.yml": "$ANSIBLE_VAULT;1.1;AES256\n3030\n", "site.yml": PLAY % "web"}
ON_LOCALHOST = "- {hosts: localhost, tasks: [{command: w, register: load}]}\n"
REPLACING = {
    DEFAULTS: "web: {port: 1, root: /srv, user: www}",
    WEB: SHOW % "web.root" + SHOW % "web.user",
    "site.yml": "- {hosts: all, vars: {web: {port: 2}}, roles: [web]}",
}
PROJECTS = {
    "role that the play lacks": (
        {**PROXY, WEB: SHOW % "proxy_port", "site.yml": PLAY % "web"},
        ["warning undefined-variable"],
    ),
    "role that the play has": ({**PROXY, WEB: SHOW % "proxy_port", "site.yml": PLAY % "proxy, web"}, []),
    "variable of a copied role": (COPIED, ["warning undefined-variable"]),
    "variable of a dependency": ({**COPIED, "roles/web/meta/main.yml": "dependencies: [proxy]\n"}, []),
    "result read too early": (
        {WEB: SHOW % "load" + "- {command: w, register: load}\n"},
        ["warning undefined-variable"],
    ),
    "item in a role": ({WEB: SHOW % "item"}, ["warning undefined-variable"]),
    "item in a looped role": (
        {WEB: SHOW % "item", "site.yml": "- hosts: all\n  tasks: [{include_role: {name: web}, loop: [1]}]\n"},
        [],
    ),
    "optional, and then needed": (
        {WEB: SHOW % "web_title | default(0)" + SHOW % "web_title"},
        ["warning undefined-variable"],
    ),
    "asserted, and then needed": ({WEB: "- assert: {that: web_title is defined}\n" + SHOW % "web_title"}, []),
    "only read in a comment": ({WEB: "# {{ web_title }}\n" + SHOW % "web_title"}, ["warning undefined-variable"]),
    "offered in a comment": ({WEB: "# web_title: Shop\n" + SHOW % "web_title"}, []),
    "fallback with a near name": (
        {
            "roles/web/defaults/main.yml": "webd_port: 1\n",
            TEMPLATE: "#" * 600 + "\n{{ web_port | default(webd_port) }}",
        },
        [],
    ),
    "handler that no role has": (HANDLER, ["warning missing-handler"]),
    "handler of another role": ({**HANDLER, "roles/base/handlers/main.yml": "- {name: Restart all, ping: }\n"}, []),
    "two faults in a template": (
        {WEB: "- template: {src: a.j2, dest: /a}\n", TEMPLATE: "{{ 1 + }}\n{{ 1 | uper }}\n"},
        ["error template-syntax", "error unknown-plugin"],
    ),
    "broken template that nothing names": (
        {WEB: "- ping:\n", TEMPLATE: "{% if a %}"},
        ["warning template-syntax"],
    ),
    "two faults in YAML": (
        {WEB: "- debug: {msg: 'a'b'}\n- fil: {path: /a}\n"},
        ["error invalid-playbook", "error unknown-module"],
    ),
    "repeated line": ({"roles/web/defaults/main.yml": "web_port: 1\nweb_port: 1\n"}, []),
    "role from outside": ({"site.yml": PLAY % "from-elsewhere"}, ["warning missing-file"]),
    "role from Zuul": ({"site.yml": PLAY % "from-elsewhere", "zuul.d/jobs.yaml": "[]"}, []),
    "role under its test's name": ({WEB: "- ping:\n", "roles/web/tests/test.yml": PLAY % "role_under_test"}, []),
    "dashed role in a collection": (
        {"galaxy.yml": "{namespace: a, name: b}", "roles/a-b/tasks/main.yml": "- ping:"},
        [],
    ),
    "file that a script writes": ({WEB: "- copy: {src: built.tar, dest: /a}\n", "build.sh": "tar cf built.tar ."}, []),
    "items that a task refuses": (
        {
            "site.yml": "- hosts: all\n  vars: {disks: [sda]}\n  roles: [web]\n",
            WEB: "- {fail: , loop: '{{ disks }}', when: item is not mapping}\n"
            "- {command: 'wipe {{ item.device }}', loop: '{{ disks }}'}\n",
        },
        [],
    ),
    "file that a command writes": ({WEB: "- command: mkcert -out a.pem\n- copy: {src: a.pem, dest: /a}\n"}, []),
    "file that git ignores": ({WEB: "- copy: {src: keys/a.pem, dest: /a}\n", ".gitignore": "/keys/\n"}, []),
    "playbook of a submodule": (
        {"site.yml": "- import_playbook: base/all.yml\n", ".gitmodules": "\tpath = base\n"},
        [],
    ),
    "includes by the name of a system": (
        {
            WEB: "- include_tasks: '{{ ansible_os_family }}/main.yml'\n",
            "roles/web/tasks/Debian/main.yml": "- import_tasks: apt.yml\n",
            "roles/web/tasks/Debian/apt.yml": "- fil:\n",
        },
        ["error unknown-module"],
    ),
    "expression without braces": (
        {WEB: "- {command: w, register: who}\n- set_fact: {users: who.stdout}\n"},
        ["warning misplaced-braces"],
    ),
    "variable built on itself": (
        {"roles/web/vars/main.yml": "web_name: 'www-{{ web_name }}'\n"},
        ["warning undefined-variable"],
    ),
    "many inputs of one role": (
        {WEB: "".join(SHOW % f"web_{name}" for name in ("title", "owner", "secret", "domain"))},
        ["warning undefined-variable"],
    ),
    "default through hostvars": (
        {"roles/web/defaults/main.yml": "web_disks: []\n", WEB: SHOW % "hostvars[inventory_hostname].web_disks"},
        ["warning undefined-variable"],
    ),
    "empty default of another host": (
        {"roles/web/defaults/main.yml": "web_disks: []\n", WEB: SHOW % "hostvars[groups.all[0]].web_disks"},
        [],
    ),
    "optional, and given only by a test": (
        {
            WEB: SHOW % "web_title | default(0)" + SHOW % "web_title",
            "site.yml": PLAY % "web",
            "roles/web/molecule/default/converge.yml": "- hosts: all\n  vars: {web_title: Shop}\n",
        },
        ["warning undefined-variable"],
    ),
    "read only once a later result is there": (
        {
            WEB: "- {debug: {msg: '{{ load }}'}, when: who is defined}\n- {command: w, register: load}\n"
            "- {command: w, register: who}\n"
        },
        [],
    ),
    "set and read under conditions of the same meaning": (
        {
            "roles/web/defaults/main.yml": "web_peers: []\n",
            WEB: "- {set_fact: {web_links: [1]}, when: [ansible_facts.is_chroot, not web_peers]}\n"
            "- template: {src: a.j2, dest: /a}\n",
            TEMPLATE: "{% if not web_peers %}{{ web_links }}{% endif %}",
        },
        [],
    ),
    "braces apart in a template": (
        {"roles/web/defaults/main.yml": "web_port: 1\n", TEMPLATE: "port: { { web_port } }\n"},
        ["warning misplaced-braces"],
    ),
    "braces of another language in a template": (
        {"roles/web/defaults/main.yml": "web_port: 1\n", TEMPLATE: "f({a: { web_port }})\n"},
        [],
    ),
    "misspelt name of the own collection": (
        {**CLONE, WEB: "- ping:\n", "playbooks/site.yml": PLAY % "acme.stie.web"},
        ["error missing-file"],
    ),
    "default set under a near name": (
        {
            "roles/web/defaults/main.yml": "web_peers: []\n",
            WEB: "- set_fact: {web_peers: []}\n" + SHOW % "web_peers" + "- set_fact: {web_peer: [1]}\n",
        },
        ["warning unused-setting"],
    ),
    "file that a user may bring": ({WEB: "- copy: {src: site.conf, dest: /a}\n"}, ["warning missing-file"]),
    "file that the play lacks": (
        {WEB: "- copy: {src: site.conf, dest: /a}\n", "site.yml": PLAY % "web"},
        ["error missing-file"],
    ),
    "lookup from a task that is not known": (
        {"group_vars/web.yml": "motd: \"{{ lookup('template', 'motd.j2') }}\"\n", WEB: "- ping:\n"},
        [],
    ),
    "default that reads itself": (
        {"roles/web/defaults/main.yml": "web_name: '{{ web_name | default(1) }}'\n"},
        ["warning undefined-variable"],
    ),
    "module of a missing collection with a builtin's name": (
        {WEB: "- user: {username: ann, controller_host: a}\n", "roles/web/meta/main.yml": "collections: [no.such]\n"},
        [],
    ),
    "slip beside a missing collection": (
        {WEB: "- user: {name: ann, shel: a}\n", "roles/web/meta/main.yml": "collections: [no.such]\n"},
        ["error unknown-parameter"],
    ),
    "interface of a Windows host": ({WEB: SHOW % "ansible_interfaces[0].interface_name"}, []),
    "items that are not as the role declares": (
        {
            WEB: "- ping:\n",
            "roles/web/defaults/main.yml": "web_sites: [{name: shop}]\n",
            "roles/web/meta/argument_specs.yml": "argument_specs: {main: {options: "
            "{web_sites: {type: list, elements: str}}}}\n",
        },
        ["warning parameter-type"],
    ),
    "condition in quotes": ({WEB: "- ping:\n  when: not '\"el\" in ansible_kernel'\n"}, ["warning string-as-switch"]),
    "role of Galaxy with a near name": (
        {"roles/acme.nginx/tasks/main.yml": "- ping:\n", "site.yml": PLAY % "acme.nginy"},
        ["warning missing-file"],
    ),
    "name in quotes as a key": (
        {
            "roles/web/defaults/main.yml": "ip_v4: 1\nip_version: a\n",
            WEB: SHOW % 'ansible_env[ip_version | d("ip_v4")]',
        },
        [],
    ),
    "default on a constant": ({WEB: SHOW % "ansible_forks * 10 | default(5)"}, ["warning filter-input"]),
    "lookup without braces": ({WEB: "- set_fact:\n    home: lookup('env', 'HOME')\n"}, ["warning misplaced-braces"]),
    "local of the variable's own name": (
        {"roles/web/vars/main.yml": "web_all: '{% set web_all = [] %}{{ web_all | sort }}'\n"},
        [],
    ),
    "item of a loop within a loop": (
        {
            WEB: "- {include_tasks: a.yml, loop: [1]}\n",
            "roles/web/tasks/a.yml": "- {debug: {var: query}, vars: {query: '{{ item.query }}'}, loop: [{query: a}]}\n",
        },
        [],
    ),
    "import beside a template further up": (
        {
            WEB: "- ping:\n",
            "roles/web/templates/a/b/c.j2": "{% import 'd.j2' as d %}",
            "roles/web/templates/a/d.j2": "",
        },
        [],
    ),
    "role in a group": ({"roles/shop/web/tasks/main.yml": "- ping:\n", "plays/site.yml": PLAY % "shop/web"}, []),
    "file with a sample": ({"site.yml": "- hosts: all\n  vars_files: [all.yml]\n", "all.sample.yml": "a: 1\n"}, []),
    "one file missing twice": ({"site.yml": "- hosts: all\n  vars_files: [all.yml]\n" * 2}, ["error missing-file"]),
    "plugins that the project's set-up installs": (
        {
            WEB: SHOW % "1 | cpu_mask",
            "site.yml": "- {hosts: all, strategy: own_free}\n",
            "plugins/filter/cpu.py": "class FilterModule:\n    def filters(self):\n        return {'cpu_mask': hex}\n",
            "plugins/strategy/own_free.py": "",
        },
        [],
    ),
    "option that raw passes over": ({WEB: "- raw: uptime creates=/a\n"}, ["warning unknown-parameter"]),
    "filter of the own collection by its short name": (
        {
            **CLONE,
            WEB: SHOW % "1 | cpu_mask",
            "plugins/filter/cpu.py": "class FilterModule:\n    def filters(self):\n        return {'cpu_mask': hex}\n",
        },
        ["warning unknown-plugin"],
    ),
    "one cause in two places": ({WEB: SHOW % "web_title" * 2}, ["warning undefined-variable"]),
    "filter that many files use": ({f"roles/{role}/tasks/main.yml": SHOW % "1 | net_address" for role in "abc"}, []),
    "filter that two files use": (
        {f"roles/{role}/tasks/main.yml": SHOW % "1 | net_address" for role in "ab"},
        ["warning unknown-plugin"],
    ),
    "test that many files use as a filter": (
        {f"roles/{role}/tasks/main.yml": SHOW % "{} | changed" for role in "abc"},
        ["error unknown-plugin"] * 3,
    ),
    "plugins of a directory that is not here": (
        {"ansible.cfg": "[defaults]\nlibrary = /srv/site/library\n", WEB: "- open_port:\n" + SHOW % "1 | uper"},
        ["error unknown-plugin"],
    ),
    "roles of a directory that is not here": (
        {"ansible.cfg": "[defaults]\nroles_path = ../private/roles\n", WEB: "- include_role: {name: database}"},
        [],
    ),
    "role in a directory that git ignores": (
        {".gitignore": "/roles/contrib/*\n", WEB: "- include_role: {name: contrib/timers}"},
        [],
    ),
    "role within a required one": (
        {"requirements.yml": "- name: suite", "site.yml": PLAY % "suite/roles/agent"},
        [],
    ),
    "missing role in two plays": ({"a.yml": PLAY % "lib/db", "b.yml": PLAY % "lib/db"}, ["error missing-file"]),
    "role in its own manual test": (
        {
            "tasks/main.yml": "- ping:",
            "meta/main.yml": "galaxy_info: {role_name: web}",
            "try/a.yml": PLAY % "../../web",
        },
        [],
    ),
    "extension of another ansible.cfg": (
        {
            "deploy/ansible.cfg": "[defaults]\njinja2_extensions = jinja2.ext.do\n",
            WEB: "- debug: {msg: '{% do [].append(1) %}'}",
        },
        [],
    ),
    "dictionary that replaces a default": (REPLACING, ["error missing-attribute"]),
    "dictionary that is merged": ({**REPLACING, "etc/ansible.cfg": "[defaults]\nhash_behaviour = merge\n"}, []),
    "key under another dictionary": (
        {DEFAULTS: "web:\n  http:\n    port: 1\ndb:\n  host: a\n", WEB: SHOW % "web.host.port"},
        ["warning missing-attribute"],
    ),
    "key that a comment offers": ({DEFAULTS: "web:\n  port: 1\n  # host: a\n", WEB: SHOW % "web.host"}, []),
    "secret that a clone lacks": ({"site.yml": "- {hosts: all, vars_files: [vault.yml]}"}, []),
    "directory with a sample": (
        {"site.yml": "- {hosts: all, vars_files: [config/a.yml]}", "config.example/b.yml": ""},
        [],
    ),
    "directory that a script clones": (
        {"ci/site.yml": "- import_playbook: common/a.yml", "run.sh": "git clone $URL ci/common"},
        [],
    ),
    "directory that nothing makes": ({"ci/site.yml": "- import_playbook: common/a.yml"}, ["error missing-file"]),
    "example with its reader's parts": (
        {"examples/a.yml": "- {hosts: all, vars_files: [settings.yml], tasks: [debug: {msg: '{{ my_port | uper }}'}]}"},
        ["error unknown-plugin"],
    ),
    "file named by an empty default": (
        {DEFAULTS: "web_kind: ''", WEB: "- template: {src: 'site_{{ web_kind }}.j2', dest: /a}"},
        [],
    ),
    "variables named by an empty default": (
        {DEFAULTS: "web_file: ''", "roles/web/vars/main.yml": "", WEB: "- include_vars: '{{ web_file }}'"},
        [],
    ),
    "variables that a tool fills in": (
        {"roles/web/vars/site.yml": "", WEB: "- include_vars: {file: site.yml, name: site}\n" + SHOW % "site.name"},
        [],
    ),
    "wrong value that a test waits for": (
        {
            WEB: SHOW % "web_site.name",
            "tests/a.yml": "- hosts: all\n  vars: {web_site: text}\n"
            "  tasks: [{block: [include_role: {name: web}], rescue: [ping: ]}]",
        },
        [],
    ),
    "molecule beside an inventory": (
        {
            "ansible.cfg": "[defaults]\ninventory = hosts\n",
            "hosts": "one\n[db]\ntwo db_port=1\n",
            "molecule/default/verify.yml": "- {hosts: all, tasks: [debug: {msg: '{{ db_port }}'}]}",
        },
        [],
    ),
    "samples in an inventory": (
        {
            "ansible.cfg": "[defaults]\ninventory = hosts\n",
            "hosts": "one\n",
            "group_vars/all.yml.template": "db_port: 1",
            "site.yml": "- {hosts: all, tasks: [debug: {msg: '{{ db_port }}'}]}",
        },
        [],
    ),
    "inventory that is not at hand": (
        {f"roles/{role}/tasks/main.yml": SHOW % "[zone, rack, site, pool, tier]" for role in "ab"}
        | {WEB: SHOW % "web_title"},
        ["warning undefined-variable"] * 2,
    ),
    "role that only a test lacks": (
        {WEB: SHOW % "queue_port", "tests/a.yml": PLAY % "acme.proxy"},
        ["warning undefined-variable"],
    ),
    "default that a table promises": (
        {WEB: SHOW % "web_port", "README.md": "| Name | Default | Required |\n|-|-|-|\n| web_port | 80 | No |\n"},
        ["warning undefined-variable"],
    ),
    "input that a table requires": (
        {WEB: SHOW % "web_port", "README.md": "| Name | Default | Required |\n|-|-|-|\n| web_port | 80 | Yes |\n"},
        [],
    ),
    "default that a listing promises": (
        {WEB: SHOW % "web_sites", "README.md": "    web_sites: []  # to serve\n"},
        ["warning undefined-variable"],
    ),
    "default that only a spec has": (
        {
            WEB: SHOW % "web_port",
            "roles/web/meta/argument_specs.yml": "argument_specs: {main: {options: {web_port: {default: '80'}}}}",
        },
        ["warning undefined-variable"],
    ),
    "switch that only a test sets": (
        {WEB: "- ping:\n  when: web_checks | bool", "molecule/default/group_vars/all.yml": "web_checks: true"},
        ["warning undefined-variable"],
    ),
    "word that other names have": (
        {DEFAULTS: "{web_port: 1, post_hook: a, post_delay: 1}", WEB: SHOW % "[web_port, web_post | default(1)]"},
        [],
    ),
    "unread default beside its plural": (
        {DEFAULTS: "web_users: []", "roles/web/vars/main.yml": "web_user: a", WEB: SHOW % "web_users"},
        [],
    ),
    "collection's module with an action's name": (
        {
            **CLONE,
            WEB: "- service: {name: a, enabled: true}",
            "plugins/modules/service.py": "DOCUMENTATION = 'options: {user: {required: true}}'",
        },
        [],
    ),
    "play with a bad key": (
        {"site.yml": "- hosts: all\n  sudo: true\n  tasks: [fil: ]"},
        ["error invalid-playbook", "error unknown-module"],
    ),
    "play with a list of vars": (
        {"site.yml": "- hosts: all\n  vars: [port: 1]\n  tasks: [debug: {msg: \"{{ port + 'a' }}\"}]"},
        ["error invalid-playbook", "error operand-types"],
    ),
    "block with a bad key": (
        {WEB: "- register: all\n  block: [fil: ]"},
        ["error invalid-playbook", "error unknown-module"],
    ),
    "include with a task's key": (
        {WEB: "- become: true\n  include_tasks: gone.yml"},
        ["error invalid-playbook", "error missing-file"],
    ),
    "what a removed include names": (
        {
            WEB: "- include: reload.yml",
            "roles/web/tasks/reload.yml": "- {ping: , notify: Reload}",
            "site.yml": PLAY % "web",
        },
        ["error unknown-module", "error missing-handler"],
    ),
    "module of a collection that is not installed": (
        {WEB: "- ansible.posix.mount: {path: /a, state: remount}", "ansible.cfg": NO_COLLECTIONS},
        ["warning invalid-choice"],
    ),
    "rulebook": ({"events.yml": "- hosts: all\n  sources:\n    - webhook: {}\n  rules: []"}, []),
    "module that an installer moves": ({"tests/a.yml": PLAY % "web", WEB: "- job:", "extra/library/job.py": ""}, []),
    "lookup that an installer moves": (
        {WEB: "- {ping: , with_pairs: [1]}", "lib/lookup_plugins/pairs.py": ""},
        [],
    ),
    "file of a required role": (
        {"requirements.yml": "- acme.ci", "site.yml": "- {hosts: all, vars_files: [roles/acme.ci/vars/main.yml]}"},
        [],
    ),
    "playbook that many playbooks lack": (
        {f"{name}.yml": "- import_playbook: prepare.yml" for name in "abc"},
        ["warning missing-file"],
    ),
    "handler whose name starts another's": (
        {"roles/web/handlers/main.yml": "- {name: Restart all now, ping: }\n", WEB: "- {ping: , notify: Restart all}"},
        ["warning missing-handler"],
    ),
    "include that lacks what others give": (
        {
            WEB: "- include_tasks: site.yml\n  vars:\n    site_name: a\n" * 2 + "- include_tasks: site.yml\n",
            "roles/web/tasks/site.yml": SHOW % "site_name",
        },
        ["warning undefined-variable"],
    ),
    "system that lacks a variable": (
        {**BY_SYSTEM, WEB: FOR_SYSTEM + SHOW % "web_user"},
        ["warning undefined-variable"],
    ),
    "system that does not need it": (
        {**BY_SYSTEM, WEB: FOR_SYSTEM + "- debug: {msg: '{{ web_user }}'}\n  when: ansible_os_family == 'Debian'"},
        [],
    ),
    "systems whose files are layers": ({**BY_SYSTEM, WEB: FOR_SYSTEM * 2 + SHOW % "web_user"}, []),
    "default that each other role has": (
        {f"roles/{role}/defaults/main.yml": "bin_path: /bin" for role in "abc"} | {WEB: SHOW % "bin_path"},
        ["warning undefined-variable"],
    ),
    "include without its extension": (
        {WEB: "- include_tasks: reload", ".gitmodules": "", "roles/web/tasks/reload.yml": "- ping:"},
        ["error missing-file"],
    ),
    "slip in a required role's name": (
        {"requirements.yml": "- acme.proxy", "site.yml": PLAY % "acme.proxyy"},
        ["warning missing-file"],
    ),
    "role of the repository under its installed name": (
        {**PROXY, "site.yml": PLAY % "acme.infra/roles/proxy"},
        [],
    ),
    "directory of playbooks that is not there": (
        {"site.yml": "".join(f"- import_playbook: common/{name}.yml\n" for name in "abc")},
        ["warning missing-file"],
    ),
    "file named after its role": (
        {WEB: "- template: {src: '{{ role_name }}.j2', dest: /a}", "roles/web/templates/web.j2": ""},
        [],
    ),
    "play with a bad setting": (
        {"site.yml": "- hosts: all\n  vars_prompt: [name]\n  tasks: [fil: ]"},
        ["error invalid-playbook", "error unknown-module"],
    ),
    "variable of a role with a longer name": (
        {
            "roles/postgres-backup/defaults/main.yml": "postgres_max_keep: 1",
            "roles/search-backup/defaults/main.yml": "search_max_keep: 1",
            "roles/search-backup/tasks/main.yml": SHOW % "postgres_max_keep",
        },
        ["warning undefined-variable"],
    ),
    "end of a tag without its start": (
        {WEB: "- template: {src: a.j2, dest: /a}", TEMPLATE: "{% if 1 %} %} a {% endif %}"},
        ["warning misplaced-braces"],
    ),
    "option whose spec names no type": (
        {
            WEB: "- {debug: {var: item}, loop: '{{ web_sites }}'}",
            "roles/web/meta/argument_specs.yml": "argument_specs: {main: {options: {web_sites: {required: true}}}}",
        },
        [],
    ),
    "template beside what git ignores": (
        {".gitignore": "files/*\n/templates\n", WEB: "- template: {src: a.j2, dest: /a}"},
        ["error missing-file"],
    ),
    "lone name beside a role that is not installed": (
        {WEB: SHOW % "queue_port", "site.yml": PLAY % "acme.proxy, web"},
        ["warning undefined-variable"],
    ),
    "name of a role that is not installed": ({WEB: SHOW % "proxy_port", "site.yml": PLAY % "acme.proxy, web"}, []),
    "many names beside a role that is not installed": (
        {WEB: SHOW % "[queue_port, cache_port, site_name]", "site.yml": PLAY % "acme.proxy, web"},
        [],
    ),
    "secret beside a vault": ({**VAULT, WEB: SHOW % "db_password"}, []),
    "other name beside a vault": ({**VAULT, WEB: SHOW % "db_port"}, ["warning undefined-variable"]),
    "slip in an input": (
        {WEB: SHOW % "[vault_seed, vault_sead]", "README.md": "Set `vault_seed`."},
        ["warning undefined-variable"],
    ),
    "slip for another role's handler": (
        {"roles/base/handlers/main.yml": "- name: Restart all\n  ping:", WEB: "- {ping: , notify: Restrt all}"},
        ["warning missing-handler"],
    ),
    "role with a playbook at its top": (
        {"site.yml": PLAY % "acme.base", "tasks/main.yml": "- fil:", "defaults/main.yml": ""},
        ["error unknown-module"],
    ),
    "type that is for another caller": (
        {
            WEB: "- {debug: {msg: '{{ web_site.items() }}'}, when: web_lists}",
            "site.yml": PLAY % "{role: web, web_site: [1], web_lists: false}",
        },
        [],
    ),
    "include from the root of the templates": (
        {WEB: RENDER, TEMPLATE: "{% include '/parts/b.j2' %}", "roles/web/templates/parts/b.j2": ""},
        [],
    ),
    "braces that close nothing in a template": (
        {WEB: RENDER, TEMPLATE: '{\n"url": "{{ ansible_fqdn }}/metadata }}"\n}\n'},
        ["warning misplaced-braces"],
    ),
    "braces that close another language's": (
        {WEB: RENDER, TEMPLATE: '{"a": {\n"b": true }}\n'},
        [],
    ),
    "braces in a template's string": (
        {WEB: RENDER, DEFAULTS: "web_port: 1", TEMPLATE: "{% set all = ['p={{ web_port }}'] %}"},
        ["warning misplaced-braces"],
    ),
    "braces that a template prints": (
        {WEB: RENDER, DEFAULTS: "web_port: 1", TEMPLATE: "{{ '{{ web_port }}' }}"},
        [],
    ),
    "variable of a file that a playbook writes": (
        {WEB: SHOW % "site_zone", "templates/group_vars.j2": "site_zone : {{ 1 }}"},
        [],
    ),
    "input under a private name": ({"site.yml": "- hosts: all\n  vars:\n    _site_zone: '{{ site_zone }}'\n"}, []),
    "role outside the project": ({WEB: "- include_role: {name: /opt/acme/roles/agent}"}, []),
    "written pairs of key and value": (
        {
            DEFAULTS: "web_limits:\n  - {key: a, value: 1}\nweb_more: []\n",
            WEB: "- {debug: {msg: '{{ item.state | d(1) }}'}, loop: '{{ web_limits + web_more }}'}",
        },
        [],
    ),
    "words of a guarded name in another order": (
        {DEFAULTS: "db_primary_name: a", WEB: SHOW % "db_primary_name" + "- ping:\n  when: primary_db_name is defined"},
        ["warning undefined-variable"],
    ),
    "guard that lacks a word": (
        {WEB: "- set_fact:\n    old_copy_dir: /a\n- command: rm {{ old_copy_dir }}\n  when: old_copy is defined"},
        ["warning undefined-variable"],
    ),
    "misspelt member of an input": (
        {"README.md": "Set `web_site`.", "sample.yml": "site:\n  protocol: a", WEB: SHOW % "web_site.protocal"},
        ["warning missing-attribute"],
    ),
    "other member of an input": (
        {
            "README.md": "Set `web_site`, with its code.",
            "sample.yml": "site:\n  status_mode: a",
            WEB: SHOW % "web_site.status_code",
        },
        [],
    ),
    "word that a variable is never given": (
        {DEFAULTS: "web_stage: restoring", WEB: "- ping:\n  when: web_stage == 'restore'"},
        ["warning never-equal"],
    ),
    "word that a user may give": ({DEFAULTS: "web_scheme: http", WEB: "- ping:\n  when: web_scheme == 'https'"}, []),
    "optional, and given only by another play": (
        {
            WEB: SHOW % "web_title | default(0)" + SHOW % "web_title",
            "site.yml": PLAY % "web" + "- hosts: all\n  vars:\n    web_title: Shop\n",
        },
        ["warning undefined-variable"],
    ),
    "another role's result beside a vault": (
        {**VAULT, WEB: SHOW % "load.stdout", "roles/probe/tasks/main.yml": "- command: w\n  register: load"},
        ["warning undefined-variable"],
    ),
    "slip in a play's hosts": (
        {"group_vars/all.yml": "web_group: a\nb: '{{ web_group }}'", "site.yml": "- hosts: '{{ web_gruop | d(1) }}'"},
        ["warning undefined-variable"],
    ),
    "hosts that are left to the command line": (
        {"group_vars/all.yml": "web_hosts: a\nb: '{{ web_hosts }}'", "site.yml": "- hosts: '{{ web_host | d(1) }}'"},
        [],
    ),
    "result with Ansible's prefix": ({WEB: SHOW % "ansible_user_set.stdout"}, ["warning undefined-variable"]),
    "name that the role refuses": (
        {WEB: "- assert:\n    that: web_security is undefined\n" + SHOW % "web_security.admin"},
        ["warning undefined-variable"],
    ),
    "guard without the start of its name": (
        {
            "README.md": "Set `site` and its `log_level`.",
            WEB: RENDER,
            TEMPLATE: "{% if log_level is defined %}{{ site.log_level }}{% endif %}",
        },
        ["warning undefined-variable"],
    ),
    "key that nothing defines, behind a guard": (
        {WEB: SHOW % "hostvars[peer_host].ansible_host is defined"},
        ["warning undefined-variable"],
    ),
    "guard of a result that is registered under a near name": (
        {WEB: "- pause:\n  register: reset_answer\n" + SHOW % "reset_answer_prompt.echo | d(1)"},
        ["warning undefined-variable"],
    ),
    "filter beside a directory of modules that is not here": (
        {"ansible.cfg": "[defaults]\nlibrary = /srv/site/library\n", WEB: SHOW % "1 | use_json"},
        ["warning unknown-plugin"],
    ),
    "value that a round of a loop uses": (
        {
            WEB: RENDER,
            TEMPLATE: "{% set a = 0 %}{% for b in [1] %}{% set a = b %}{{ a }}{% endfor %}",
        },
        [],
    ),
    "item that is indented too far": ({DEFAULTS: "web_packages:\n  - curl\n   - git\n"}, ["warning yaml-surprise"]),
    "keyword among a play's variables": (
        {"site.yml": "- hosts: all\n  vars:\n    become: true\n"},
        ["warning misplaced-keyword"],
    ),
    "switch that is compared with a word": (
        {DEFAULTS: "web_tls: false", WEB: "- ping:\n  when: web_tls == 'true'"},
        ["warning never-equal"],
    ),
    "switch that is always defined": (
        {DEFAULTS: "web_tls: false", WEB: "- ping:\n  when: web_tls is defined"},
        ["warning faulty-logic"],
    ),
    "switch that is shown if it is defined": (
        {
            DEFAULTS: "web_tls: false",
            WEB: RENDER,
            TEMPLATE: "{% if web_tls is defined %}{{ web_tls }}{% endif %}",
        },
        [],
    ),
    "group of a pattern as a control character": (
        {WEB: RENDER, TEMPLATE: r"{{ ansible_fqdn | regex_replace('(a)', '\1') }}"},
        ["warning invalid-pattern"],
    ),
    "template that is copied": (
        {DEFAULTS: "web_port: 1", WEB: "- copy: {src: a.conf, dest: /a}", "roles/web/files/a.conf": "{{ web_port }}"},
        ["warning misplaced-braces"],
    ),
    "another program's template that is copied": (
        {WEB: "- copy: {src: a.j2, dest: /a}", "roles/web/files/a.j2": "{{ page_title }}"},
        [],
    ),
    "two handlers of one name": (
        {WEB: "- ping:", "roles/web/handlers/main.yml": "- {name: Reload, command: a}\n- {name: Reload, command: b}"},
        ["warning duplicate-key"],
    ),
    "brace after a tag": (
        {WEB: RENDER, TEMPLATE: "{% if true %}}\nport 80\n{% endif %}"},
        ["warning misplaced-braces"],
    ),
    "JSON that each branch closes": ({WEB: RENDER, TEMPLATE: '{"a": 1{% if true %}}{% else %}},{% endif %}'}, []),
    "member without its dictionary": (
        {
            WEB: RENDER,
            DEFAULTS: "web: {}",
            "README.md": "Set `page_title` in `web`.",
            TEMPLATE: "{% if web.page_title is defined %}\n{{ page_title }}{% endif %}",
        },
        ["warning undefined-variable"],
    ),
    "misspelt key behind a guard": (
        {DEFAULTS: "web: {}", WEB: "- ping:\n  when: web[cerk.key] is defined"},
        ["warning undefined-variable"],
    ),
    "name without braces in a command": (
        {WEB: "- set_fact: {web_secret_name: a}\n- command: rm secrets/web_secret_name\n" + SHOW % "web_secret_name"},
        ["warning misplaced-braces"],
    ),
    "name of a setting in a command": (
        {WEB: "- set_fact: {web_secret_name: a}\n- command: set web_secret_name {{ web_secret_name }}"},
        [],
    ),
    "variables that have a sample among the examples": (
        {"site.yml": "- {hosts: all, vars_files: [mine.yml], tasks: [ping: ]}", "examples/mine.yml": "port: 1"},
        [],
    ),
    "role that only begins as another does": (
        {"roles/encrypt-logs/tasks/main.yml": "- ping:", "site.yml": PLAY % "encrypt-file"},
        ["warning missing-file"],
    ),
    "role in a repository beside this one": (
        {
            ".git/HEAD": "",
            "site.yml": "- {hosts: all, tasks: [include_role: {name: '{{ playbook_dir }}/../other/web'}]}",
        },
        [],
    ),
    "import from a repository beside this one": (
        {".git/HEAD": "", "site.yml": "- import_playbook: ../other/all.yml"},
        [],
    ),
    "group of another inventory": (
        {
            "ansible.cfg": "[defaults]\ninventory = hosts",
            "hosts": "[web]\nweb1",
            WEB: SHOW % "groups.proxies" + SHOW % "groups.proxies | first",
            "site.yml": PLAY % "web",
        },
        ["warning missing-attribute"],
    ),
    "slip among the calls of a module that is not installed": (
        {"ansible.cfg": NO_COLLECTIONS, WEB: "- a.b.user:\n    login: a\n" * 2 + "- a.b.user:\n    logn: b\n"},
        ["warning unknown-parameter"],
    ),
    "slip for the state of a module that is not installed": (
        {"ansible.cfg": NO_COLLECTIONS, WEB: "- a.b.user:\n    stats: present\n"},
        ["warning unknown-parameter"],
    ),
    "plural among the calls of a module that is not installed": (
        {"ansible.cfg": NO_COLLECTIONS, WEB: "- a.b.user:\n    login: a\n" * 2 + "- a.b.user:\n    logins: [b]\n"},
        [],
    ),
    "path as a condition": (
        {WEB: "- copy: {src: '{{ web_logo }}', dest: /a}\n  when: web_logo is defined and web_logo"},
        ["warning non-boolean-condition"],
    ),
    "list as a condition": (
        {WEB: "- debug: {var: item}\n  loop: '{{ web_users }}'\n  when: web_users is defined and web_users"},
        ["warning non-boolean-condition"],
    ),
    "switch that is also written to a file": (
        {DEFAULTS: "web_tls: true", WEB: "- lineinfile: {path: /a, line: 'tls={{ web_tls }}'}\n  when: web_tls"},
        [],
    ),
    "removed include of a missing file": ({WEB: "- include: gone.yml"}, ["error unknown-module", "error missing-file"]),
    "end of a comment that is not open": ({WEB: RENDER, TEMPLATE: "{{ 80 }} #}"}, ["warning misplaced-braces"]),
    "template in a comment": ({WEB: RENDER, TEMPLATE: "{# {{ 80 }} #}"}, []),
    "branch that sets a misspelt name": (
        {WEB: RENDER, TEMPLATE: BRANCHES.replace("ELSE", "{% set dev_ytpe = 2 %}")},
        ["warning lost-assignment"],
    ),
    "branch that sets a near name too": (
        {WEB: RENDER, TEMPLATE: BRANCHES.replace("ELSE", "{% set dev_type = 2 %}{% set dev_types = 2 %}")},
        [],
    ),
    "test of one dictionary, and use of another": (
        {DEFAULTS: "ssh: {}\ntty: {}", WEB: "- ping:\n  when: ssh.vrfs is defined and tty.vrfs is not none"},
        ["warning faulty-logic"],
    ),
    "test of one member, and use of another": (
        {
            DEFAULTS: "web: {}",
            WEB: RENDER,
            TEMPLATE: "{% if web.first is defined %}{{ web.first }}{% endif %}"
            "{% if web.last is defined %}{{ web.first }}{% endif %}",
        },
        ["warning faulty-logic"],
    ),
    "group variable that is only itself": (
        {"group_vars/all.yml": "web_port: '{{ web_port }}'", WEB: "- ping:", "site.yml": PLAY % "web"},
        ["warning undefined-variable"],
    ),
    "one item with a misspelt key": (
        {DEFAULTS: "web_users:\n- username: a\n- username: b\n- userne: c", WEB: SHOW % "web_users"},
        ["warning unused-setting"],
    ),
    "broken template that another includes": (
        {WEB: RENDER, TEMPLATE: "{% include 'b.j2' %}", "roles/web/templates/b.j2": "{{ 1 + }}"},
        ["error template-syntax"],
    ),
    "included template with the other's delimiters": (
        {
            WEB: RENDER,
            TEMPLATE: "#jinja2:variable_start_string:'[[',variable_end_string:']]'\n{% include 'b.j2' %}",
            "roles/web/templates/b.j2": "{{ .Values }}",
        },
        [],
    ),
    "tasks outside any directory of tasks": (
        {"site.yml": PLAY % "", "hooks/before.yml": "- set_fact:\n    a: '{{ 1 + }}'"},
        ["error template-syntax"],
    ),
    "list of accounts": ({"site.yml": PLAY % "", "data/users.yml": "- user: a\n  shell: /bin/sh\n  group: b"}, []),
    "variables of a host with dots in its name": (
        {"host_vars/web1.example.org": "a: '{{ 1 + }}'", "host_vars/README.txt": "Note: *"},
        ["error template-syntax"],
    ),
    "variables that no play names": (
        {"site.yml": PLAY % "", "vars/Debian.yml": "a: '{{ 1 + }}'"},
        ["error template-syntax"],
    ),
    "broken template outside any role": (
        {"site.yml": PLAY % "", "templates/a.j2": "{{ 1 + }}"},
        ["warning template-syntax"],
    ),
    "another tool's template": ({"site.yml": PLAY % "", "tool/a.j2": "{% do a | own_filter %}"}, []),
    "role without tasks": (
        {DEFAULTS: "a: '{{ 1 + }}'", TEMPLATE: "{{ 1 + }}"},
        ["error template-syntax", "warning template-syntax"],
    ),
    "broken template in a role that copies another file": (
        {WEB: "- name: One\n  copy: {content: a, dest: /a}\n- name: Two\n  debug: {msg: a.j2}", TEMPLATE: "{{ 1 + }}"},
        ["warning template-syntax"],
    ),
    "play whose dash has a line to itself": (
        {"site.yml": "-\n  hosts: all\n  tasks: [fil: ]"},
        ["error unknown-module"],
    ),
    "name that Packer gives": ({WEB: SHOW % "packer_build_name"}, []),
    "task that loops with a lookup which is not installed": (
        {"ansible.cfg": NO_COLLECTIONS, WEB: "- file: {path: '{{ item.path }}', mod: '0644'}\n  with_a.b.tree: files"},
        ["error unknown-parameter"],
    ),
    "template that a test has broken on purpose": (
        {
            "tests/integration/targets/web/tasks/main.yml": "- template: {src: b.j2, dest: /b}\n"
            "  register: outcome\n  ignore_errors: true",
            "tests/integration/targets/web/templates/b.j2": "{{ 1 + }}",
        },
        [],
    ),
    "variables among tasks": ({WEB: "- ping:", "roles/web/tasks/sizes/large.yml": "web_disks: {data: 4}"}, []),
    "task without its dash": (
        {WEB: "- ping:", "roles/web/tasks/more.yml": "name: Greet\nping:"},
        ["error invalid-playbook"],
    ),
    "playbook that is broken as a whole": (
        {"site.yml": "- hosts: a\n  vars:\n    a: 1\n    b:''\n    c:''\n"},
        ["error invalid-playbook"],
    ),
    "template that fails on purpose": (
        {WEB: RENDER, TEMPLATE: "{% if ansible_hostname %}{{ 'no issuer' / 0 }}{% endif %}"},
        [],
    ),
    "modules that a build brings": ({**CLONE, WEB: "".join(f"- acme.site.{name}:\n" for name in "abcdef")}, []),
    "module that a collection lacks": ({**CLONE, WEB: "- acme.site.port:\n"}, ["error unknown-module"]),
    "playbooks that a build puts together": (
        {"site.yml": "".join(f"- import_playbook: {name}.yml\n" for name in "abcdef")},
        ["warning missing-file"],
    ),
    "wrong value in a test that ignores errors": (
        {
            WEB: "- file: {path: /a, state: '{{ web_state }}'}",
            "roles/web/meta/argument_specs.yml": "argument_specs: {main: {options: {web_state: {choices: [absent]}}}}",
            "roles/web/tests/test.yml": "- hosts: a\n  tasks:\n"
            "  - {import_role: {name: web}, vars: {web_state: invalid}, ignore_errors: true}",
        },
        [],
    ),
    "file that is looked for first": (
        {WEB: "- {stat: {path: more.yml}, register: more}\n- {include_tasks: more.yml, when: more.stat.exists}"},
        [],
    ),
    "defaults that are included as a directory": (
        {
            **PROXY,
            "ansible.cfg": "[defaults]\ninventory = hosts\n",
            "hosts": "web1\n",
            "site.yml": "- hosts: all\n  tasks:\n  - include_vars: {dir: roles/proxy/defaults}\n  "
            + SHOW % "proxy_port",
        },
        [],
    ),
    "input that is laid over its defaults": (
        {
            DEFAULTS: "web_defaults: {auth: {a: 1}}",
            TEMPLATE: "{% if auth is defined %}{{ web_defaults.auth | combine(auth) }}{% endif %}",
        },
        [],
    ),
    "input that is asserted through vars": (
        {WEB: "- assert:\n    that:\n    - vars.api_url is defined\n    - api_url != ''"},
        [],
    ),
    "group as a default of hosts": (
        {**PROXY, "site.yml": "- hosts: \"{{ proxy_hosts | default('proxy_port') }}\"\n  tasks: [ping: ]"},
        [],
    ),
    "list that only an assert loops over": (
        {WEB: "- {assert: {that: item is mapping}, loop: '{{ web_sites }}'}"},
        ["warning undefined-variable"],
    ),
    "lone names in a role beside a vault": (
        {**VAULT, WEB: SHOW % "cache_size", "roles/web/tasks/a.yml": SHOW % "log_level", TEMPLATE: "{{ site_title }}"},
        ["warning undefined-variable"] * 3,
    ),
    "template outside roles with the project's variables": (
        {
            "group_vars/all.yml": "{web_port: 1, web_root: /srv, web_user: www}",
            "templates/a.j2": "{{ web_port }} {{ web_root }} {{ web_user }} {{ web_prot }}",
        },
        ["warning undefined-variable"],
    ),
    "result of an include that is skipped": (
        {
            DEFAULTS: "web_runtime: podman",
            WEB: "- {include_tasks: docker.yml, when: web_runtime == 'docker'}\n" + SHOW % "docker_state.stdout",
            "roles/web/tasks/docker.yml": "- {command: docker info, register: docker_state}",
        },
        ["warning undefined-variable"],
    ),
    "result under its old name in a guard": (
        {
            WEB: '- {tempfile: , register: scratch}\n- file: {path: "{{ scratch.path }}"}\n  when: temporary.path is defined'
        },
        ["warning undefined-variable"],
    ),
    "switch in a JSON template": (
        {DEFAULTS: "web_debug: false", "roles/web/templates/a.json.j2": '{\n"debug": {{ web_debug }}\n}'},
        ["warning python-in-json"],
    ),
    "switch in a Python template": (
        {DEFAULTS: "web_debug: false", "roles/web/templates/a.py.j2": '{\n"debug": {{ web_debug }},\n}'},
        [],
    ),
    "namespace with items": ({TEMPLATE: "{% set ns = namespace(items=[]) %}{{ ns.items }}", WEB: RENDER}, []),
    "variables in JSON": ({"group_vars/all.json": '{"url": "{{ 1 + }}"}'}, ["error template-syntax"]),
    "variables two levels below vars": ({"vars/prod/db.yml": "url: '{{ 1 + }}'"}, ["error template-syntax"]),
    "template among files": ({WEB: "- ping:", "roles/web/files/a.j2": "{{ 1 + }}"}, ["warning template-syntax"]),
    "task on one line that names hosts": (
        {WEB: "- {import_tasks: hosts.yml, tags: hosts}", "roles/web/tasks/hosts.yml": "- ping:"},
        [],
    ),
    "role with the name of a playbook": (
        {"proxy.yml": PLAY % "proxy", "ansible.cfg": "[defaults]\nroles_path = galaxy\n"},
        [],
    ),
    "role below the name of its repository": (
        {
            ".git/HEAD": "",
            "web/tasks/main.yml": "- include_role: {name: common/proxy}",
            "proxy/tasks/main.yml": "- ping:",
        },
        [],
    ),
    "program with the name of its task file": (
        {WEB: "- import_tasks: prober.yml", "roles/web/tasks/prober.yml": "- copy: {src: prober, dest: /a}"},
        ["warning missing-file"],
    ),
    "variables for SOPS": (
        {
            "ansible.cfg": "[defaults]\ninventory = hosts\n",
            "hosts": "web1\n",
            "group_vars/all.sops.yaml": "token: ENC[1]",
        },
        [],
    ),
    "result with a member like its loop's variable": (
        {
            "ansible.cfg": NO_COLLECTIONS,
            WEB: "- {acme.cloud.image_info: , loop: [a], loop_control: {loop_var: image}, register: found}\n"
            + SHOW % 'found.results | map(attribute="images")',
        },
        [],
    ),
    "item that a table of commands reads": (
        {
            "roles/web/vars/main.yml": "commands: {apt: 'enable {{ item }}'}",
            WEB: "- {command: '{{ commands[ansible_pkg_mgr] }}', loop: [a, b]}",
        },
        [],
    ),
    "input behind a switch that a task derives from it": (
        {
            WEB: "- set_fact: {has_users: false}\n- {set_fact: {has_users: true}, when: web_users is defined}\n"
            "- {debug: {msg: '{{ web_users }}'}, when: has_users}"
        },
        [],
    ),
    "default that only a comment shows": (
        {
            "group_vars/all.yml": "".join(f"web_{name}: 1\n" for name in "abcdefghij"),
            "etc/globals.yml": "".join(f"#web_{name}: 1\n" for name in [*"abcdefghij", "replicas"]),
            WEB: SHOW % "web_replicas",
        },
        ["warning undefined-variable"],
    ),
    "default of a copied role with a prefix of its own": (
        {
            **PROXY,
            DEFAULTS: "".join(f"site_{name}: 1\n" for name in ["port", "root", "user"])
            + "site_url: '{{ proxy_port }}'",
            WEB: "- ping:",
        },
        ["warning undefined-variable"],
    ),
    "item behind a guard in a loop with another name": (
        {WEB: "- {debug: {var: site}, loop: [{a: 1}], loop_control: {loop_var: site}, when: item.a is defined}"},
        ["warning undefined-variable"],
    ),
    "spec that a function adds to": (
        {
            WEB: "- cluster: {mode: a, token: b}",
            "roles/web/library/cluster.py": "def main():\n    argument_spec = dict(mode=dict())\n"
            "    cli.add_arguments(argument_spec)\n    module = AnsibleModule(argument_spec=argument_spec)\n",
        },
        [],
    ),
    "parameter that only the documentation requires": (
        {
            WEB: "- cluster:",
            "roles/web/library/cluster.py": "DOCUMENTATION = 'options: {url: {required: true}}'\n"
            "argument_spec = dict(url=dict(type='str'))\nmodule = ClusterModule(argument_spec=argument_spec)\n",
        },
        [],
    ),
    "data that fits an include of unknown name": (
        {WEB: "- include_tasks: '{{ ansible_hostname }}/app.yml'", "roles/web/tasks/files/app.yml": "enums: {a: 1}"},
        [],
    ),
    "placeholder for a role": ({"site.yml": PLAY % "<your-role>"}, []),
    "fact that one system's tasks set": (
        {
            WEB: "- {include_tasks: windows.yml, when: ansible_os_family == 'Windows'}\n"
            + SHOW % "ansible_virtualization_type",
            "roles/web/tasks/windows.yml": "- set_fact: {ansible_virtualization_type: hyperv}",
        },
        [],
    ),
    "one secret that nothing defines": ({WEB: SHOW % "db_password"}, ["warning undefined-variable"]),
    "secrets that nothing defines": ({WEB: SHOW % "db_password" + SHOW % "api_token"}, []),
    "misspelt switch": ({DEFAULTS: "web_debug: flase", WEB: "- ping:"}, ["warning yaml-surprise"]),
    "part of a variable as its own value": (
        {DEFAULTS: "web_version: \"{{ (web_version | split('.'))[:2] | join('.') }}\"", WEB: "- ping:"},
        ["warning undefined-variable"],
    ),
    "choice without else in a variable": (
        {
            DEFAULTS: "web_flags: \"{{ '-6' if ansible_default_ipv6 }}\"",
            WEB: "- pip: {name: a, extra_args: '{{ web_flags }}'}",
        },
        ["warning missing-else"],
    ),
    "choice without else in a text": (
        {DEFAULTS: "web_flags: \"{{ '-6' if ansible_default_ipv6 }}\"", WEB: "- command: ping {{ web_flags }} web"},
        [],
    ),
    "member whose type only RETURN gives": (
        {
            WEB: "- {policy_info: , register: found}\n"
            + SHOW % "found.policies[0].document.Id"
            + SHOW % "found.policies[0].Name",
            "roles/web/library/policy_info.py": "from ansible.module_utils.cloud import AnsibleModule\nRETURN = "
            "'policies: {type: list, contains: {document: {type: str}, name: {type: str}}}'\n",
        },
        [],
    ),
    "number for a choice without a type": (
        {
            WEB: "- publish: {qos: 1}",
            "roles/web/library/publish.py": "module = AnsibleModule(argument_spec=dict(qos=dict(choices=['0', '1'])))\n",
        },
        [],
    ),
    "choice of a module for Windows": (
        {
            WEB: "- win_audit: {kind: Success}",
            "roles/web/library/win_audit.py": "DOCUMENTATION = 'options: {kind: {choices: [success]}}'\n",
        },
        [],
    ),
    "two merge keys": ({DEFAULTS: "a: &a {x: 1}\nb: &b {y: 1}\nweb:\n  <<: *a\n  <<: *b\n", WEB: "- ping:"}, []),
    "table by distribution or family": (
        {
            "roles/web/vars/main.yml": "ports: {Ubuntu: 1, Debian: 2}",
            WEB: SHOW % "ports[ansible_distribution] | default(ports[ansible_os_family])",
        },
        [],
    ),
    "switch in a YAML template": (
        {
            DEFAULTS: "web_expand: yes",
            WEB: "- template: {src: a.yml.j2, dest: /a}",
            "roles/web/templates/a.yml.j2": "expand: {{ web_expand }}",
        },
        [],
    ),
    "result that is defined though skipped": (
        {
            WEB: "- {command: ufw status, register: ufw, when: ansible_os_family == 'Debian'}\n"
            "- {ping: , when: [ufw is defined, ufw.rc == 0]}"
        },
        ["warning skipped-result"],
    ),
    "switch that only tests set, after an or": (
        {
            WEB: SHOW % "1 if ansible_fips or web_forced else 2",
            "roles/web/tests/test.yml": "- hosts: a\n  vars:\n    web_forced: true\n",
        },
        ["warning undefined-variable"],
    ),
    "member that is tested, and read as a variable": (
        {
            WEB: RENDER,
            TEMPLATE: "{% for site in [{}] %}\n{% if site.extra_text | default('') %}\n{{ extra_text }}\n{% endif %}{% endfor %}\n{# extra_text #}",
        },
        ["warning undefined-variable"],
    ),
    "switch that only the test which runs the role sets": (
        {
            WEB: "- ping:\n  when: web_forced",
            "roles/web/molecule/default/converge.yml": "- hosts: a\n  vars:\n    web_forced: true\n  roles: [web]\n",
        },
        ["warning undefined-variable"],
    ),
    "name in a condition on one line": ({WEB: "- assert: {that: web_ready}"}, ["warning undefined-variable"]),
    "member with a dash": (
        {
            DEFAULTS: "# web: {base_url: /}\n",
            WEB: SHOW % "web.base-url",
            "roles/proxy/defaults/main.yml": "url: /\n",
        },
        ["warning undefined-variable"],
    ),
    "subtraction without blanks": ({"group_vars/a.yml": "spare: 1\n", WEB: SHOW % "ansible_memtotal_mb-spare"}, []),
    "dot for an underscore": (
        {DEFAULTS: "web_port: 1\n", WEB: SHOW % "web.port", "README.md": "The role `web`"},
        ["warning undefined-variable"],
    ),
    "facts under half their name": (
        {WEB: SHOW % "ansible.kernel", "README.md": "Run `ansible`"},
        ["warning undefined-variable"],
    ),
    "two packages as one name": ({WEB: "- apt: {name: curl git}"}, ["warning literal-argument"]),
    "package with a version": ({WEB: "- dnf: {name: curl >= 7}"}, []),
    "pattern with blanks around a template": (
        {WEB: "- replace: {path: /a, regexp: ' {{ inventory_hostname }} '}"},
        [],
    ),
    "variables for a role that is not installed": (
        {
            DEFAULTS: "pg_exporter_version: 1\n",
            WEB: "- include_role: {name: acme.metrics.exporter}\n"
            "  vars:\n    pgs_exporter_version: '{{ pg_exporter_version }}'\n",
        },
        [],
    ),
    "skipped fact for a role that is not installed": (
        {
            WEB: "- {set_fact: {web_sources: []}, when: ansible_fips}\n"
            "- include_role: {name: acme.metrics.exporter}\n  vars:\n    sources: '{{ web_sources }}'\n",
        },
        ["warning undefined-variable"],
    ),
    "file of variables that is rendered first": (
        {"apps/shop/vars/main.yml": "port: 1\n{% set size = 2 %}\nsize: {{ size }}\n", WEB: "- ping:"},
        [],
    ),
    "import by the path from the project's root": (
        {
            "apps/shop/templates/app/conf/a.j2": "{% import 'apps/shop/macros.j2' as m %}"
            "{{ ansible_user }}{{ ansible_host }}{{ ansible_port }}",
            "apps/shop/macros.j2": "",
            WEB: "- ping:",
        },
        [],
    ),
    "file that is asked for first": (
        {
            "roles/web/vars/main.yml": "",
            WEB: "- include_vars: '{{ role_path }}/vars/{{ item }}'\n  loop: [default.yml]\n"
            "  when: (role_path ~ '/vars/' ~ item) is file",
        },
        [],
    ),
    "block that shows its parent's": (
        {
            WEB: RENDER,
            TEMPLATE: "{% extends 'b.j2' %}{% block top %}{{ super() }}{% endblock %}",
            "roles/web/templates/b.j2": "{% block top %}{% endblock %}",
        },
        [],
    ),
    "change that a probe has foreseen": (
        {
            WEB: "- {command: ls -Z, register: labels, changed_when: false}\n"
            "- {command: chcon, register: relabel, changed_when: labels.rc == 0}"
        },
        [],
    ),
    "input that a sample command gives": (
        {
            "ansible.cfg": "[defaults]\ninventory = hosts\n",
            "hosts": "web1\n",
            "site.yml": "# Run with -e copy_to=web2\n- hosts: all\n  tasks:\n  " + SHOW % "copy_to",
        },
        [],
    ),
    "dictionaries printed into JSON": (
        {
            DEFAULTS: "web_pools: [{size: 24}]",
            WEB: "- template: {src: a.json.j2, dest: /a}",
            "roles/web/templates/a.json.j2": '{\n  "pools": {{ web_pools }}\n}\n',
        },
        ["warning python-in-json"],
    ),
    "misspelt role of a clone with submodules": (
        {**CLONE, WEB: "- ping:", ".gitmodules": "", "playbooks/site.yml": PLAY % "acme.site.wbe"},
        ["error missing-file"],
    ),
    "role directory without its s": (
        {WEB: "- ping:", "roles/web/default/main.yml": "a: 1"},
        ["warning unused-setting"],
    ),
    "variable that a script gives as YAML": (
        {WEB: SHOW % "web_title", "run.sh": 'ansible-playbook -e "{a: 1, web_title: $TITLE}"\n'},
        [],
    ),
    "variable that Terraform writes": ({WEB: SHOW % "web_title", "site-parameters.tmpl": "web_title: ${title}\n"}, []),
    "script whose lines are joined": (
        {WEB: "- shell: >\n    set -o pipefail\n    ls | wc\n"},
        ["warning shell-syntax"],
    ),
    "script whose lines may be joined": ({WEB: "- shell: >\n    set -o pipefail &&\n    ls | wc\n"}, []),
    "script whose lines are kept": ({WEB: "- shell: |\n    set -o pipefail\n    ls | wc\n"}, []),
    "import named by a fact": ({WEB: "- import_tasks: '{{ ansible_os_family }}.yml'"}, ["warning undefined-variable"]),
    "import named by an input": ({WEB: "- import_tasks: '{{ web_action }}.yml'"}, []),
    "template into a directory": (
        {WEB: "- template: {src: a.j2, dest: /etc/}", TEMPLATE: "a"},
        ["warning literal-argument"],
    ),
    "keywords that a role does not take": (
        {WEB: "- ping:", "site.yml": PLAY % "{role: web, tasks_from: a, tag: b}"},
        ["warning misplaced-keyword"] * 2,
    ),
    "empty list for a dictionary": (
        {DEFAULTS: "web_sites: []", WEB: SHOW % "web_sites | dict2items" + SHOW % "web_sites.keys()"},
        ["warning unfit-default"],
    ),
    "empty dictionary for a list": (
        {DEFAULTS: "web_sites: {}", WEB: SHOW % "item" + "  loop: '{{ web_sites }}'"},
        ["warning unfit-default"],
    ),
    "empty list that a condition keeps out": (
        {DEFAULTS: "web_sites: []", WEB: SHOW % "web_sites | dict2items" + "  when: web_sites | length > 0"},
        [],
    ),
    "raw closing brace": ({WEB: RENDER, TEMPLATE: "{% raw %}}{% endraw %}\n"}, []),
    "member that ends with its dictionary's name": (
        {WEB: RENDER, TEMPLATE: "{% if proxy is defined %}{{ proxy.http_proxy }}{% endif %}"},
        [],
    ),
    "variable that a script writes": (
        {WEB: SHOW % "web_title", "setup.sh": "cat >all.yml <<END\n  web_title: $TITLE\nEND\n"},
        [],
    ),
    "open quote in a template": (
        {WEB: RENDER, TEMPLATE: 'host: "{{ inventory_hostname }}\nport: "80"\n'},
        ["warning open-quote"],
    ),
    "macro that a template lacks": (
        {
            WEB: RENDER,
            TEMPLATE: "{% import 'm.j2' as m %}{% from 'm.j2' import row %}{{ m.rows() }}{{ row(1, 2) }}{{ m.row(1) }}",
            "roles/web/templates/m.j2": "{% macro row(a) %}{{ a }}{% endmacro %}",
        },
        ["error invalid-call", "error invalid-call"],
    ),
    "method of a plugin's object": (
        {WEB: SHOW % "web_tasks.permits(1)", "README.md": "`web_tasks`", "lib/a.py": "def permits(self, a): pass"},
        [],
    ),
    "variable handed to itself": (
        {
            WEB: SHOW % "web_port",
            "site.yml": "- {hosts: all, vars: {web_port: 1}, roles: [{role: web, web_port: '{{ web_port }}'}]}",
        },
        ["warning undefined-variable"],
    ),
    "result of an import": (
        {WEB: "- {import_tasks: b.yml, register: done}", "roles/web/tasks/b.yml": "- ping:"},
        ["warning misplaced-keyword"],
    ),
    "become on an imported playbook": (
        {"site.yml": "- {import_playbook: b.yml, become: true}", "b.yml": "- {hosts: all, tasks: []}"},
        ["warning misplaced-keyword"],
    ),
    "hosts named by a host": ({"site.yml": "- {hosts: '{{ inventory_hostname }}'}"}, ["warning invalid-keyword"]),
    "list for include_vars": (
        {WEB: "- include_vars: a.yml", "roles/web/vars/a.yml": "- web_port: 1"},
        ["error invalid-playbook"],
    ),
    "directory of variables": (
        {
            "ansible.cfg": "[defaults]\ninventory = hosts\n",
            "hosts": "one",
            DEFAULTS: "web_port: 1",
            "site.yml": "- hosts: all\n  vars: {at: '{{ playbook_dir }}/roles/web/defaults'}\n"
            "  tasks: [{include_vars: {dir: '{{ at }}'}}, {debug: {msg: '{{ web_port }}'}}]",
        },
        [],
    ),
    "directory that a templated name lacks": (
        {"site.yml": "- {hosts: all, vars_files: ['stages/{{ stage | default(1) }}.yml']}", "stage/1.yml": "a: 1"},
        ["warning missing-file"],
    ),
    "file that a condition tests": ({WEB: "- {template: {src: a.j2, dest: /a}, when: \"'a.j2' is file\"}"}, []),
    "file beside one that a condition tests": (
        {WEB: "- {template: {src: a.j2, dest: /a}, when: \"'/etc/b' is file\"}"},
        ["error missing-file"],
    ),
    "dotted name for the lookup vars": ({WEB: SHOW % 'lookup("vars", "web.port", default=1)'}, []),
    "statement with a blank": ({WEB: RENDER, TEMPLATE: "{ % if true % }"}, ["warning misplaced-braces"]),
    "brace too few after a whole pair": (
        {WEB: RENDER, DEFAULTS: "web_port: 1", TEMPLATE: "{{ web_port }} { web_port }}"},
        ["warning misplaced-braces"],
    ),
    "key without its blank": (
        {DEFAULTS: "web_port: 1", WEB: "- ping:", "roles/web/templates/a.yml.j2": "port:{{ web_port }}\n"},
        ["warning yaml-surprise"],
    ),
    "default under another role's prefix": (
        {DEFAULTS: "# `web_open_ports` are open\nproxy_open_ports: [80]", WEB: SHOW % "web_open_ports"},
        ["warning unused-setting"],
    ),
    "setting without its role's prefix": (
        {
            DEFAULTS: "web_open_ports: [80]",
            WEB: SHOW % "web_open_ports",
            "site.yml": "- {hosts: all, vars: {open_ports: [81]}, roles: [web]}",
        },
        ["warning unused-setting"],
    ),
    "member of a file's text": (
        {
            WEB: "- set_fact: {web_key: \"{{ lookup('file', web_path) }}\"}\n" + SHOW % "web_key.email | default(1)",
            "README.md": "`web_path`",
        },
        ["warning missing-attribute"],
    ),
    "result that its file knows may be skipped": (
        {
            WEB: "- {stat: {path: /a}, register: a}\n- {stat: {path: /b}, register: b, when: a.stat.exists}\n"
            + SHOW % "b.stat.exists"
            + SHOW % "b is skipped"
        },
        ["warning skipped-result"],
    ),
    "misspelt function beside a vault": ({**VAULT, WEB: SHOW % 'looup("env", "HOME")'}, ["warning invalid-call"]),
    "key that prints its own name": (
        {WEB: "- ping:", "roles/web/templates/vars.j2": "web_title: {{ web_title }}"},
        ["warning undefined-variable"],
    ),
    "member of a custom resource": (
        {
            WEB: SHOW % "web_title | default(0)" + SHOW % "web_title",
            "config/crd.yaml": "---\nkind: CustomResourceDefinition\nproperties:\n  web_title:\n    type: string\n",
        },
        [],
    ),
    "whole result as an argument": (
        {WEB: "- {command: id, register: who}\n- shell: ps -e | grep {{ who }}\n- shell: echo -n {{ who }}"},
        ["warning parameter-type"],
    ),
    "odd key among named dictionaries": (
        {DEFAULTS: "web_kinds: {a: {management: 1}, b: {management: 2}, c: {managment: 3}}", WEB: "- ping:"},
        ["warning unused-setting"],
    ),
    "inputs of which one has a misspelt word": (
        {WEB: SHOW % "[db_internalurl | d(1), api_internalurl | d(1), api_interalurl | d(1)]"},
        ["warning undefined-variable"],
    ),
    "member that is tested without its result": (
        {
            WEB: "- {stat: {path: /a}, register: found}\n"
            "- debug:\n    msg: '{{ found.stat.size }}'\n  when: stat.size is defined"
        },
        ["warning undefined-variable"],
    ),
    "text as the default of a condition's variable": (
        {
            WEB: "- set_fact: {web_pod: '{{ web_pods[0] | default(\"\") }}'}\n- {ping: , when: web_pod}",
            "README.md": "`web_pods`",
        },
        ["warning non-boolean-condition"],
    ),
    "variables that a tool renders first": (
        {"host_vars/a.yml": "a: {{ a }}\nb: {{ b }}\nc: {{ c }}\n"},
        ["warning invalid-playbook"],
    ),
    "ignored tasks beside the playbook": (
        {
            "site.yml": "- {hosts: all, tasks: [import_tasks: tasks/stages/a.yml]}",
            "tasks/stages/a.yml": "- include_tasks: tasks/made/b.yml",
            "tasks/made/.gitignore": "*.yml",
        },
        [],
    ),
    "file of variables that a script gives": (
        {
            "ansible.cfg": "[defaults]\ninventory = hosts\n",
            "hosts": "one",
            "site.yml": "- {hosts: all, tasks: [debug: {msg: '{{ web_port }}'}]}",
            "vars/site.yml": "web_port: 1",
            "run.sh": "FILE=vars/site.yml\nansible-playbook -e @$FILE site.yml",
        },
        [],
    ),
    "text that false turns off": (
        {DEFAULTS: "web_spec: 'a: {{ ansible_hostname }}'", WEB: SHOW % "web_spec != false"},
        [],
    ),
    "variable that is set wherever systemd is": (
        {WEB: "- {set_fact: {web_unit: a}, when: \"ansible_service_mgr == 'systemd'\"}\n" + SHOW % "web_unit"},
        [],
    ),
    "default that takes a shared setting in": ({DEFAULTS: "web_log_host: '{{ log_host }}'", WEB: "- ping:"}, []),
    "part of a condition that a default makes true": (
        {
            DEFAULTS: "web_wait: true",
            WEB: "- {command: id, register: who, when: web_wait and ansible_fips}\n"
            "- {debug: {msg: '{{ who.rc }}'}, when: ansible_fips}",
        },
        [],
    ),
    "number in a container's env": (
        {WEB: "- community.docker.docker_container:\n    name: a\n    env:\n      UMASK: 002\n"},
        ["error parameter-type"],
    ),
    "templated number in a container's env": (
        {DEFAULTS: "web_port: 80", WEB: "- docker_container: {name: a, env: {PORT: '{{ web_port }}'}}\n"},
        ["warning parameter-type"],
    ),
    "strings in a container's env": (
        {DEFAULTS: "web_port: 80", WEB: "- docker_container: {name: a, env: {A: '{{ web_port | string }}', B: '2'}}"},
        [],
    ),
    "comma in a listed tag": ({WEB: "- {ping: , tags: ['web, php']}\n"}, ["warning invalid-keyword"]),
    "comma in a string of tags": ({WEB: "- {ping: , tags: 'web, php'}\n"}, []),
    "bare name of a package": (
        {DEFAULTS: "web_old_package: httpd", WEB: "- yum: {name: web_old_package}\n" + SHOW % "web_old_package"},
        ["warning misplaced-braces"],
    ),
    "quote after a port": ({"group_vars/all.yml": "web_route: site -> http://web:3000'\n"}, ["warning yaml-surprise"]),
    "quote for inches": ({"group_vars/all.yml": 'web_rack: about 19"\n'}, []),
    "plural of a moved module": (
        {WEB: "- authorized_keys: {user: a, key: b}\n", "requirements.yml": "- src: acme.base\n"},
        ["warning unknown-module"],
    ),
    "handler of another role, for a task that is off": (
        {
            "roles/base/handlers/main.yml": "- name: Restart all\n  ping:\n",
            DEFAULTS: "web_restarts: false",
            WEB: "- {command: w, notify: Restart all, when: web_restarts}\n",
            "site.yml": PLAY % "web",
        },
        [],
    ),
    "handler of no role, for a task that is off": (
        {
            DEFAULTS: "web_restarts: false",
            WEB: "- {command: w, notify: Restart all, when: web_restarts}\n",
            "site.yml": PLAY % "web",
        },
        ["error missing-handler"],
    ),
    "input that each notifier tests": (
        {
            "roles/web/handlers/main.yml": "- {name: Tell, ping: , delegate_to: '{{ web_peer }}'}\n",
            WEB: "- {command: w, notify: Tell, when: ansible_hostname == 'a' and web_peer is defined}\n"
            "- {command: w, notify: Tell, when: ansible_hostname == 'b' and web_peer is defined}\n",
        },
        [],
    ),
    "missing member that is only shown": (
        {WEB: "- {stat: {path: /a}, register: found}\n- debug: {var: found.stdout_lines}\n"},
        ["warning missing-attribute"],
    ),
    "input that an inventory hands on": (
        {
            "ansible.cfg": "[defaults]\ninventory = hosts\n",
            "hosts": "web1\n",
            "group_vars/all.yml": "web_region: '{{ web_region }}'\n",
            WEB: SHOW % "web_region",
            "site.yml": PLAY % "web",
        },
        ["warning undefined-variable"],
    ),
    "property of a generator": (
        {WEB: SHOW % "disk_kinds", "lib/config.py": "class Config:\n    def disk_kinds(self):\n        return []\n"},
        [],
    ),
    "playbook beside the clone": (
        {".git/HEAD": "", "site.yml": "- import_playbook: '{{ playbook_dir }}/../other/site.yml'\n"},
        [],
    ),
    "section as a pattern": (
        {WEB: "- lineinfile: {path: /a, line: b, insertafter: '^[mysqld]'}\n"},
        ["warning invalid-pattern"],
    ),
    "escaped section as a pattern": ({WEB: "- lineinfile: {path: /a, line: b, insertafter: '^\\[mysqld\\]'}\n"}, []),
    "set of letters as a pattern": ({WEB: "- replace: {path: /a, regexp: '[a-zA-Z]'}\n"}, []),
    "set of units in a filter": ({WEB: SHOW % 'ansible_kernel | regex_replace("[KMGT]", "")'}, []),
    "POSIX class in a pattern": (
        {WEB: "- replace: {path: /a, regexp: '^[[:space:]]*a'}\n"},
        ["warning invalid-pattern"],
    ),
    "whether failed is there": (
        {WEB: "- {command: w, register: load, until: \"'failed' not in load\"}\n"},
        ["warning pointless-test"],
    ),
    "whether failed is defined": (
        {WEB: "- {command: w, register: load, ignore_errors: true}\n- {ping: , when: load.failed is defined}\n"},
        ["warning pointless-test"],
    ),
    "whether failed is defined and true": (
        {
            WEB: "- {command: w, register: load, ignore_errors: true}\n"
            "- {ping: , when: [load.failed is defined, load.failed]}\n"
        },
        [],
    ),
    "member of the item in its result": (
        {
            DEFAULTS: "web_sites: [{root: /a}]",
            WEB: "- {stat: {path: '{{ item.root }}'}, loop: '{{ web_sites }}', register: found}\n"
            "- {ping: , loop: '{{ found.results }}', when: item.root is defined}\n",
        },
        ["warning missing-attribute"],
    ),
    "joined packages": (
        {DEFAULTS: "web_tools: [git, curl]", WEB: "- apt: {pkg: \"{{ web_tools | join(' ') }}\"}\n"},
        ["warning literal-argument"],
    ),
    "quotes around a boolean in a block": (
        {DEFAULTS: "web_is_first: >-\n  \"{{ inventory_hostname == 'a' }}\"\n"},
        ["warning yaml-surprise"],
    ),
    "quotes around words in a block": ({DEFAULTS: 'web_title: >-\n  "{{ inventory_hostname }}"\n'}, []),
    "dashes in a name that nothing has": (
        {WEB: "- {ping: , when: alert-before-restart | default(false)}\n"},
        ["warning undefined-variable"],
    ),
    "two blocks with one marker": (
        {WEB: "- blockinfile: {path: /a, block: one}\n- blockinfile: {path: /a, block: two}\n"},
        ["warning duplicate-key"],
    ),
    "two blocks with two markers": (
        {WEB: "- blockinfile: {path: /a, block: one}\n- blockinfile: {path: /a, block: two, marker: '# {mark} two'}\n"},
        [],
    ),
    "two blocks under two conditions": (
        {
            WEB: "- {blockinfile: {path: /a, block: one}, when: ansible_hostname == 'a'}\n"
            "- {blockinfile: {path: /a, block: two}, when: ansible_hostname != 'a'}\n"
        },
        [],
    ),
    "two jobs of one name": (
        {WEB: "- cron: {name: a, job: one}\n- cron: {name: a, job: two}\n"},
        ["warning duplicate-key"],
    ),
    "bool of a default that is a path": (
        {DEFAULTS: "web_chroot: /var/lib/web", WEB: RENDER, TEMPLATE: "{% if web_chroot | bool %}a{% endif %}"},
        ["warning filter-input"],
    ),
    "common files of tests": (
        {WEB: "- ping:\n", "roles/web/tests/test.yml": "- {hosts: all, vars_files: [common/all.yml], roles: [web]}"},
        [],
    ),
    "unread default beside a documented name": (
        {DEFAULTS: "web_default_gateway: a", WEB: SHOW % "web_gateway", "README.md": "Set `web_gateway`."},
        ["warning undefined-variable"],
    ),
    "misspelt default beside its optional use": (
        {DEFAULTS: "web_uplaod_user: a\n# web_upload_user: b", WEB: SHOW % "web_upload_user | default(0)"},
        ["warning unused-setting"],
    ),
    "unread default that hands an input on": (
        {DEFAULTS: "web_package_state: '{{ package_state | default(0) }}'", WEB: "- ping:"},
        [],
    ),
    "private name that is commented out": (
        {"roles/web/vars/main.yml": "# __web_services: []\nweb_port: 1", WEB: SHOW % "__web_services"},
        ["warning undefined-variable"],
    ),
    "private name that another role is told to set": (
        {WEB: "- {ping: , vars: {target: __web_services}}\n" + SHOW % "__web_services"},
        [],
    ),
    "key without quotes": (
        {WEB: "- {ping: , when: size in ansible_local and ansible_local.size > 1}", "README.md": "`size`"},
        ["warning undefined-variable"],
    ),
    "own name beside a missing role that starts as it does": (
        {DEFAULTS: "web_port: 1", WEB: SHOW % "web_title", "roles/web/meta/main.yml": "dependencies: [acme.web-tls]"},
        ["warning undefined-variable"],
    ),
    "variables of a host on one line": (
        {"prod.yml": "all:\n  hosts:\n    a: {mac_address: b}\n", WEB: SHOW % "mac_address"},
        [],
    ),
    "optional, needed, and given in a sample command": (
        {WEB: SHOW % "web_title | default(0)" + SHOW % "web_title", "README.md": "ansible-playbook -e web_title=a"},
        [],
    ),
    "file of variables that git ignores, with an inventory": (
        {
            **PROXY,
            ".gitignore": "cluster.yml",
            "ansible.cfg": "[defaults]\ninventory = hosts",
            "hosts": "a",
            "site.yml": "- {hosts: all, vars_files: [cluster.yml], tasks: [debug: {msg: '{{ proxy_port }}'}]}",
        },
        [],
    ),
    "directory of templates that git ignores": (
        {
            ".gitignore": "inventory/*",
            "site.yml": "- {hosts: all, tasks: [template: {src: 'inventory/sites/{{ ansible_fqdn }}', dest: /a}]}",
        },
        [],
    ),
    "program that is built first": (
        {"site.yml": "- {hosts: all, tasks: [copy: {src: gateway, dest: /a}]}"},
        ["warning missing-file"],
    ),
    "missing file with the look of a full name": ({WEB: "- import_tasks: cis_1.2.x.yml"}, ["error missing-file"]),
    "playbook of a collection, with its extension": ({"site.yml": "- import_playbook: acme.site.setup.yml"}, []),
    "misspelt file for first_found": (
        {
            WEB: "- include_vars: '{{ item }}'\n  with_first_found: ['{{ ansible_os_family }}.yml', default.yml]",
            "roles/web/vars/defaults.yml": "web_port: 1",
        },
        ["warning missing-file"],
    ),
    "random default with two readers": (
        {DEFAULTS: "web_salt: '{{ 999 | random }}'", WEB: SHOW % "web_salt" + SHOW % "web_salt"},
        ["warning unstable-value"],
    ),
    "random default with a seed": (
        {DEFAULTS: "web_salt: '{{ 999 | random(seed=1) }}'", WEB: SHOW % "web_salt" + SHOW % "web_salt"},
        [],
    ),
    "random default in one template": (
        {DEFAULTS: "web_salt: '{{ 999 | random }}'", WEB: RENDER, TEMPLATE: "{{ web_salt }} {{ web_salt }}"},
        [],
    ),
    "become_user without become": (
        {WEB: "- ping:\n  become: true\n- ping:\n  become_user: app\n", "site.yml": PLAY % "web"},
        ["warning invalid-keyword"],
    ),
    "become_user in a play that becomes": (
        {
            WEB: "- ping:\n  become: true\n- ping:\n  become_user: app\n",
            "site.yml": "- {hosts: all, become: true, roles: [web]}",
        },
        [],
    ),
    "list that is ordered against a number": (
        {DEFAULTS: "web_sites:", WEB: "- {debug: {var: item}, with_items: '{{ web_sites }}', when: web_sites > 0}"},
        ["warning operand-types"],
    ),
    "member that other results of the module do not have": (
        {WEB: "- {acme.site.info: , register: found}\n" + SHOW % "found.resources" * 4 + SHOW % "found.resource"},
        ["warning missing-attribute"],
    ),
    "result of localhost in a play for others": (
        {"site.yml": ON_LOCALHOST + "- {hosts: web, tasks: [debug: {msg: '{{ load.stdout }}'}]}"},
        ["warning undefined-variable"],
    ),
    "result of localhost in a play that may have it": (
        {"site.yml": ON_LOCALHOST + "- {hosts: all, tasks: [debug: {msg: '{{ load.stdout }}'}]}"},
        [],
    ),
    "result of localhost through hostvars": (
        {"site.yml": ON_LOCALHOST + "- {hosts: web, tasks: [debug: {msg: '{{ hostvars.localhost.load.stdout }}'}]}"},
        [],
    ),
    "unread default above the place that misspells it": (
        {
            DEFAULTS: "web_base_image_tag: a\nweb_image: '{{ web_image_tag }}'",
            WEB: SHOW % "web_image",
            "README.md": "`web_image_tag`",
        },
        ["warning undefined-variable"],
    ),
    "default without the prefix that the role reads": (
        {DEFAULTS: "admin_server: a", WEB: SHOW % "web_admin_server", "group_vars/all.yml": "web_admin_server: b"},
        ["warning unused-setting"],
    ),
    "name without the prefix of the role's defaults": (
        {
            DEFAULTS: "heat_a: 1\nheat_b: 1\nheat_c: 1\nheat_use_ssl: 1",
            WEB: SHOW % "heat_use_ssl" + SHOW % "use_ssl",
            "roles/web/meta/main.yml": "dependencies: [acme.base]",
        },
        ["warning undefined-variable"],
    ),
    "filter that is near no known one": ({WEB: SHOW % "1 | in_brackets"}, ["warning unknown-plugin"]),
    "task with the `hosts` of a play": ({WEB: "- hosts: all\n  ping:\n- ping:"}, ["error invalid-playbook"]),
    "playbook among a role's tasks": ({"roles/web/tasks/run.yml": "- hosts: all\n  tasks:\n    - ping:"}, []),
    "name that is computed from an item with dashes": (
        {
            "site.yml": "- hosts: all\n  tasks:\n"
            "    - set_fact: {\"{{ item.name | replace('-', '_') }}\": 1}\n      loop: '{{ query(\"env\", \"A\") }}'\n"
            "    - debug: {msg: '{{ admin_address }}'}",
            "group_vars/all.yml": "outputs:\n  - admin-address",
        },
        [],
    ),
    "filter of Molecule": ({WEB: SHOW % "1 | molecule_get_docker_networks"}, []),
    "several missing roles of one playbook": ({"site.yml": PLAY % "one, two, three"}, ["warning missing-file"]),
    "file of a neighbouring repository": (
        {".git/HEAD": "", "site.yml": "- {hosts: all, tasks: [include_vars: ../build/actions.yml]}"},
        [],
    ),
    "own file with a step too many": (
        {
            ".git/HEAD": "",
            "settings/all.yml": "a: 1",
            "plays/site.yml": "- {hosts: all, vars_files: [../../settings/all.yml]}",
        },
        ["error missing-file"],
    ),
    "variables where none are expected": (
        {
            "extra/site.yml": "a_one: 1\n"
            + "".join(f'{name}: "{{{{ a_one }}}}"\n' for name in ("a_two", "a_six"))
            + 'a_url: "{{ a_two }}{{ a_six }}{{ a_sixx }}"',
            WEB: SHOW % "[a_one, a_two, a_six, a_url]",
        },
        ["warning undefined-variable"],
    ),
    "another tool's settings with templates": ({"Taskfile.yml": 'version: "{{ .VERSION }}"', WEB: "- ping:"}, []),
    "variable of the role that includes this one": (
        {**COPIED, "roles/proxy/tasks/main.yml": "- include_role: {name: web}"},
        [],
    ),
}


@pytest.mark.parametrize(("files", "expected"), PROJECTS.values(), ids=PROJECTS)
def test_project(churten: Engine, files: dict[str, str], expected: list[str]) -> None:
    for name, text in files.items():
        churten.write(name, text)
    found = json.loads(churten.run("check", "--format", "json").stdout)
    assert [f"{finding['severity']} {finding['rule']}" for finding in found] == expected, found


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({WEB: SHOW % "proxy_mode", "example/hosts.staging": "[all:vars]\nproxy_mode=ipvs\n"}, []),
        ({WEB: SHOW % "limits | trim | length", "roles/web/vars/main.yml": "limits: {files: 1}"}, []),
        ({WEB: SHOW % "limits | trim", "roles/web/vars/main.yml": "limits: {files: 1}"}, ["filter-input"]),
        ({WEB: "- include_vars: ../../urls.yml\n" + SHOW % "agent_url", ".gitignore": "roles/urls.yml\n"}, []),
        ({WEB: SHOW % "region | default(1)", "roles/web/vars/main.yml": "{_region: 1, url: '{{ _region }}'}"}, []),
        ({**CLONE, WEB: "- web_teat:\n- web_test:\n", "roles/web/library/web_test.py": ""}, ["unknown-module"]),
        ({**CLONE, "play.yml": "- {hosts: a, module_defaults: {vhost: {}}}", "plugins/modules/vhost.py": ""}, []),
        ({WEB: "- copy: {src: munge.key, dest: /a}", "roles/web/files/munge.yml": ""}, []),
        ({WEB: "- copy: {src: munge.key, dest: /a}", "roles/web/files/mung.key": ""}, ["missing-file"]),
        ({"play.yml": "- {hosts: a, roles: [batfish.base], tasks: [bf_assert: ]}"}, []),
        ({"play.yml": "- {hosts: a, roles: [batfish.base], tasks: [asert: ]}"}, ["unknown-module"]),
        ({WEB: "- ping:", "roles/web/tasks/try.yml": "- {hosts: a, tasks: [ping: {dat: 1}]}"}, ["unknown-parameter"]),
        ({WEB: "- ping:", "roles/web/tasks/files/stack.yml": "Resources: {Id: !Ref vpc}"}, []),
        ({WEB: "- template: {src: tags.j2, dest: /a}", "roles/web/README.md": "## tags.j2\nWrite your own."}, []),
        ({WEB: "- template: {src: tags.j2, dest: /a}", "roles/web/README.md": "Uses tags.j2."}, ["missing-file"]),
        ({WEB: SHOW % "ports | d([])", "roles/web/defaults/main.yml": "web_ports: [80]"}, ["undefined-variable"]),
        ({WEB: SHOW % "web_ports", "roles/web/defaults/main.yml": "web_ports: '{{ ports | d([]) }}'"}, []),
        (
            {TEMPLATE: "{% set own_port = 1 %}" + "text\n" * 200 + "{{ own_prot | d(2) }}"},
            ["undefined-variable"],
        ),
        (
            {WEB: SHOW % "web_prots | first | d(1)", "roles/web/defaults/main.yml": "web_ports: [80]"},
            ["undefined-variable"],
        ),
        (
            {WEB: SHOW % "[] | owner", **{f"roles/web/vars/{name}.yml": "file: {owner: a}" for name in "abc"}},
            ["unknown-plugin"],
        ),
        ({"tasks/main.yml": "- {hosts: a, tasks: [ping: ]}"}, []),
        ({WEB: SHOW % "probe.stdout", "README.md": "Shows the `probe`."}, ["undefined-variable"]),
        ({WEB: SHOW % "agent_url", ".gitignore": "roles/urls.yml\n"}, ["undefined-variable"]),
        ({WEB: "- assert:\n    that: web_Port is not defined", "roles/web/vars/main.yml": READ_PORT}, []),
        ({WEB: "- fail:\n  when: web_Port is defined", "roles/web/vars/main.yml": READ_PORT}, []),
        (
            {WEB: "- assert:\n    that: web_Port is defined", "roles/web/vars/main.yml": READ_PORT},
            ["undefined-variable"],
        ),
        (
            {WEB: "- {ping: , when: is_new}\n" * 3, "roles/web/vars/main.yml": "is_new: 'false'"},
            ["non-boolean-condition"],
        ),
    ],
)
def test_idioms_of_real_projects(churten: Engine, files: dict[str, str], expected: list[str]) -> None:
    for name, text in files.items():
        churten.write(name, text)
    found = json.loads(churten.run("check", "--format", "json").stdout)
    assert [finding["rule"] for finding in found] == expected, found


@pytest.mark.parametrize(
    "task",
    [
        "name: Open {{ NAME }}\n  ping:",
        "debug:\n    msg: '{{ vars.NAME }}'",
        "debug:\n    msg: \"{{ lookup('vars', 'NAME', default=1) }}\"",
        "debug:\n    msg: \"{{ groups.all | map('extract', hostvars, 'NAME') | list }}\"",
        "debug:\n    msg: \"{{ q('first_found', [NAME, 'other']) }}\"",
        "debug:\n  with_first_found: ['{{ NAME }}.yml', other.yml]",
        "ping:\n  loop: [1]\n  loop_control:\n    pause: '{{ NAME }}'",
        "debug:\n    msg: \"{{ 'a,b'.split(',', NAME) }}\"",
        "set_fact:\n    'port_{{ NAME }}': 1",
    ],
)
def test_a_misspelt_name_is_found_wherever_it_is_read(churten: Engine, task: str) -> None:
    churten.write("group_vars/all.yml", "web_listener: 80")
    churten.write(WEB, "- " + task.replace("NAME", "web_listener"))
    churten.run("check").expect(0)
    churten.write(WEB, "- " + task.replace("NAME", "web_listner"))
    churten.run("check").expect(1, "did you mean `web_listener`")


def test_a_link_to_a_playbook_is_checked_where_the_playbook_is(churten: Engine) -> None:
    churten.write("plays/site.yml", "- {hosts: all, tasks: [template: {src: a.j2, dest: /a}]}")
    churten.write("plays/templates/a.j2", "")
    (churten.directory / "hook.yml").symlink_to("plays/site.yml")
    churten.run("check").expect(0, "1 task")


def test_an_include_of_unknown_name_is_not_guessed_among_files_outside_the_project(churten: Engine) -> None:
    elsewhere = churten.directory / "elsewhere"
    churten.write("elsewhere/other.yml", "- debug: {mesage: hello}")
    churten.write("project/roles/web/tasks/main.yml", f'- include_tasks: "{elsewhere}/{{{{ ansible_hostname }}}}.yml"')
    churten.run("check", "project").expect(0, "1 task")


def test_a_file_that_links_lead_to_has_its_finding_once(churten: Engine) -> None:
    churten.write("roles/web/tasks/a.yml", "- ping: {dat: 1}")
    churten.write(WEB, "- import_tasks: a.yml\n- import_tasks: b.yml")
    (churten.directory / "roles/web/tasks/b.yml").symlink_to("a.yml")
    found = json.loads(churten.run("check", "--format", "json").stdout)
    assert [finding["path"] for finding in found] == ["roles/web/tasks/a.yml"]


def test_a_baseline_holds_in_another_directory(churten: Engine) -> None:
    tasks = "[include_tasks: gone.yml, include_role: {name: lib/gone}]"
    churten.write("one/site.yml", f"- {{hosts: all, tasks: {tasks}}}")
    churten.run("check", cwd=churten.directory / "one").expect(1, "2 errors")
    churten.run("check", "--write-baseline", "known.json", cwd=churten.directory / "one")
    moved = (churten.directory / "one").rename(churten.directory / "two")
    churten.run("check", "--baseline", "known.json", cwd=moved).expect(0)


@pytest.mark.parametrize("module", ["archive", "win_template", "ansible.builtin.sysctl"])
def test_a_module_that_left_ansible_core_is_no_slip_where_that_is_not_installed(churten: Engine, module: str) -> None:
    churten.write(WEB, f"- {module}: {{name: a}}")
    churten.run("check", env={"CHURTEN_PYTHON": "/no/such/python"}).expect(0, "not checked")


def test_the_plural_of_such_a_module_is_found_though_a_role_is_missing(churten: Engine) -> None:
    churten.write(WEB, "- authorized_keys: {user: a, key: b}")
    churten.write("requirements.yml", "- src: acme.base")
    churten.run("check", env={"CHURTEN_PYTHON": "/no/such/python"}).expect(1, "did you mean `authorized_key`?")


def test_hosts_in_a_task_is_named_as_the_cause(churten: Engine) -> None:
    churten.write("roles/web/tasks/other.yml", "- hosts: all\n  ping:\n- ping:")
    churten.write(WEB, "- ping:")
    churten.run("check").expect(1, "1 error and", "only a play has `hosts`")


def test_a_copied_header_with_a_quoted_switch_is_one_finding_and_none_for_an_older_ansible(churten: Engine) -> None:
    churten.write(WEB, "- ping:")
    for path in (TEMPLATE, "roles/web/templates/b.j2", "templates/c.j2"):
        churten.write(path, '#jinja2: lstrip_blocks: "True"\n')
    churten.run("check").expect(1, "0 errors and 1 warning ")
    churten.run("check", "--ansible-version", "2.18").expect(0)


def test_a_missing_library_is_one_note(churten: Engine) -> None:
    churten.write(WEB, "- subversion: {repo: a, dest: /a}\n- ours:")
    churten.write("roles/web/library/ours.py", "from ansible.module_utils import basic")
    churten.run("check", env={"CHURTEN_PYTHON": "/no/such/python"}).expect(
        0, "library was not found", "ours, subversion"
    )


def test_tasks_among_a_roles_files_are_checked_when_they_are_named(churten: Engine) -> None:
    churten.write(WEB, "- ping:")
    churten.write("roles/web/files/setup.yml", "- ansible.builtin.ping: {dat: 1}")
    churten.run("check", "roles/web/files/setup.yml").expect(1, "no parameter `dat`")


def test_a_role_whose_submodule_is_not_checked_out_may_set_anything(churten: Engine) -> None:
    (churten.directory / "roles/network").mkdir(parents=True)
    churten.write("site.yml", "- {hosts: all, roles: [network], tasks: [{ping: , when: network_result.changed}]}")
    churten.run("check").expect(0, "not installed: network")


def test_a_playbook_that_is_checked_alone_finds_the_roles_above_it(churten: Engine) -> None:
    churten.write(WEB, "- ping:")
    churten.write("playbooks/web/site.yml", PLAY % "web")
    churten.run("check", "playbooks/web/site.yml").expect(0, "No findings in 1 task.")


def test_a_suggested_name_is_of_the_same_family(churten: Engine) -> None:
    churten.write(DEFAULTS, "git_version: 1")
    churten.write(WEB, SHOW % "git_version" + SHOW % "go_version")
    assert "git_version`?" not in churten.run("check").expect(1, "`go_version` is undefined").stdout
