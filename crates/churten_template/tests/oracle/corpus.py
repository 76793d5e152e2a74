"""Prints how ansible-core reads each YAML file and template under some folders, for the `corpus` test.

corpus.py FOLDER... > FILE
CORPUS_ANSWERS=FILE cargo test -p churten_template -- --ignored corpus
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import jinja2
from ansible.errors import AnsibleError
from ansible.parsing.utils.yaml import from_yaml
from jinja2 import nodes

ENVIRONMENT = jinja2.Environment(trim_blocks=True, extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])


def outline(template: str) -> list[str] | None:
    """The texts, names and string literals of a template, sorted; None if it does not parse."""
    try:
        tree = ENVIRONMENT.parse(template)
    except jinja2.TemplateSyntaxError:
        return None
    texts = [f"text {node.data}" for node in tree.find_all(nodes.TemplateData)]
    names = [f"name {node.name}" for node in tree.find_all(nodes.Name) if node.ctx == "load"]
    strings = [f"string {node.value}" for node in tree.find_all(nodes.Const) if isinstance(node.value, str)]
    return sorted(texts + names + strings)


def templates_in(value: object) -> Iterator[str]:
    if isinstance(value, str) and ("{{" in value or "{%" in value):
        yield value
    elif isinstance(value, list | dict):
        for member in value.values() if isinstance(value, dict) else value:
            yield from templates_in(member)


def main() -> None:
    templates: set[str] = set()
    for path in (path for folder in sys.argv[1:] for path in Path(folder).rglob("*") if path.is_file()):
        if path.suffix == ".j2":
            templates.add(path.read_bytes().decode(errors="replace"))
        elif path.suffix in (".yml", ".yaml"):
            try:
                data = from_yaml(path.read_bytes().decode())
            except (AnsibleError, UnicodeDecodeError):
                continue
            print(json.dumps({"yaml": str(path), "answer": repr(data)}))
            templates.update(templates_in(data))
    for template in sorted(templates):
        body = template.partition("\n")[2] if template.startswith("#jinja2:") else template
        print(json.dumps({"template": body, "answer": outline(body)}))


if __name__ == "__main__":
    main()
