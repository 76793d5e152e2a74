"""Writes ansible-core's answer after each expression in `cases/*.txt`. Run it with the oracle's Python.

A line is `expression ==> answer`, and a new one needs only the expression. The answer is the `repr` of the result,
`undefined` or `error`. After `=/=>` stands an answer that differs on purpose, which is left alone.
"""

import os
import sys
from pathlib import Path

from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar, trust_as_template

CASES = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).with_name("cases")).resolve()


def recorded(line: str, loader: DataLoader) -> str:
    if not line or line.startswith("#") or " =/=> " in line:
        return line
    expression = line.partition(" ==> ")[0]
    variables = loader.load_from_file("variables.yml", trusted_as_template=True)
    try:
        answer = repr(
            Templar(loader, variables).evaluate_expression(trust_as_template(expression), escape_backslashes=False)
        )
    except AnsibleUndefinedVariable:
        answer = "undefined"
    except AnsibleError:
        answer = "error"
    return f"{expression} ==> {answer.replace(str(CASES), '$CASES')}"


def main() -> None:
    os.chdir(CASES)
    init_plugin_loader()
    loader = DataLoader()
    for path in sorted(CASES.glob("*.txt")):
        path.write_text("\n".join(recorded(line, loader) for line in path.read_text().split("\n")))


main()
