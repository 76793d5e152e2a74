"""Templates that write JSON or YAML, and whether `churten check` takes what they write for invalid."""

import json

import pytest
from harness import Engine

HOSTS = "{% for host in groups.all %}"
ON = "{% if ansible_local.on %}"

# The template's name, its text, and the line of the finding.
INVALID = {
    "comma between members": ("a.json.j2", '{\n"a": {{ ansible_fqdn }}\n"b": 1\n}', 3),
    "comma after the last member": ("a.json.j2", '{\n"a": 1,\n}', 3),
    "comma in a branch": ("a.json.j2", '{"a": 1\n' + ON + '\n"b": 1\n{% endif %}\n}', 3),
    "quote of a key": ("a.json.j2", '{\n"a: "{{ ansible_fqdn }}"\n}', 2),
    "line after a comment": ("a.json.j2", '{\n{# one\ntwo #}\n"a": 1\n"b": 2\n}', 5),
    "lines that end with CRLF": ("a.json.j2", '{\r\n"a": 1\r\n"b": 2\r\n}', 3),
    "indented tag": ("a.yml.j2", "a:\n  b: 1\n  " + ON + "\n  c: 1\n  {% endif %}\n", 4),
    "indented key": ("a.yaml.j2", "a:\n  b: 1\n   c: {{ ansible_fqdn }}\n", 3),
    "escape": ("a.yml.j2", '{{ ansible_managed | comment }}\na: 1\nb: 2\nc: "\\d+"\n', 4),
    "a byte order mark": ("a.json.j2", '\ufeff{\n"a": 1\n"b": 2\n}', 3),
    "text with accents": ("a.yml.j2", "é: ü\nö: 1\n ä: 2\n", 3),
}

VALID = {
    "comma but for the last": ("a.json.j2", "[" + HOSTS + '"{{ host }}"{{ "," if not loop.last }}{% endfor %}]'),
    "comma from a filter with its full name": (
        "a.json.j2",
        "[" + HOSTS + "1{{ loop.last | ansible.builtin.ternary('', ',') }}{% endfor %}]",
    ),
    "comma but for the first": ("a.json.j2", "[" + HOSTS + "{% if not loop.first %},{% endif %}1{% endfor %}]"),
    "last item by its value": ("a.json.j2", "[" + HOSTS + "1{% if host != groups.all[-1] %},{% endif %}{% endfor %}]"),
    "branches that exclude each other": (
        "a.json.j2",
        '{"a": {% if ansible_fqdn == "a" %}"a"{% endif %}{% if ansible_fqdn == "b" %}"b"{% endif %}}',
    ),
    "condition and its opposite": (
        "a.json.j2",
        '{"a": ' + ON + '"a"{% endif %}{% if not ansible_local.on %}"b"{% endif %}}',
    ),
    "key from a value": ("a.json.j2", "{ {{ ansible_fqdn | to_json }}: 1 }"),
    "JSON with comments": ("a.json.j2", '{\n// one\n"a": 1,\n}'),
    "lines from a value": ("a.yml.j2", "a:\n  {{ ansible_local | to_nice_yaml | indent(2) }}\n  b: 1\n"),
    "item from a value": ("a.yml.j2", "- {{ ansible_local | to_nice_yaml | indent(2) }}\n  b: 1\n"),
    "tags and aliases": ("a.yml.j2", "a: !secret b\nc: *elsewhere\n---\nd: 1\n"),
    "header that strips tags": (
        "a.yml.j2",
        "#jinja2: lstrip_blocks: True\na:\n  b: 1\n  " + ON + "\n  c: 1\n{% endif %}",
    ),
    "template for another tool": ("a.yml.j2", "{% raw %}a: {{ b }} c{% endraw %}\n"),
}


def lines(churten: Engine, name: str, text: str, arguments: str) -> list[int]:
    churten.write(f"roles/web/templates/{name}", text)
    churten.write("roles/web/tasks/main.yml", f"- template:\n    src: {name}\n    {arguments}\n")
    findings = json.loads(churten.run("check", "--format", "json").stdout)
    return [finding["line"] for finding in findings if finding["rule"] == "invalid-output"]


@pytest.mark.parametrize(("name", "text", "line"), INVALID.values(), ids=INVALID)
def test_invalid_output_is_found_on_its_line(churten: Engine, name: str, text: str, line: int) -> None:
    assert lines(churten, name, text, f"dest: /etc/{name.removesuffix('.j2')}") == [line]


@pytest.mark.parametrize(("name", "text"), VALID.values(), ids=VALID)
def test_output_that_may_be_valid_is_left_alone(churten: Engine, name: str, text: str) -> None:
    assert lines(churten, name, text, f"dest: /etc/{name.removesuffix('.j2')}") == []


def test_the_destination_tells_the_format(churten: Engine) -> None:
    assert lines(churten, "a.j2", '{"a": 1,}', "dest: /etc/a.json") == [1]
    assert lines(churten, "a.j2", '{"a": 1,}', "dest: /etc/a.yml") == []
    assert lines(churten, "b.json.j2", '{"a": 1,}', "dest: /etc/a.hcl") == []


def test_a_task_may_strip_the_tags(churten: Engine) -> None:
    name, text, _ = INVALID["indented tag"]
    assert lines(churten, name, text, "dest: /etc/a.yml\n    lstrip_blocks: true") == []
