"""Writes into `documents.jsonl` what ansible-core makes of each text. Run it with the oracle's Python.

To add a case, add a line with only the text, as a JSON list of one string.
"""

import json
from pathlib import Path

from ansible.errors import AnsibleError
from ansible.parsing.utils.yaml import from_yaml


def answer(text: str) -> str | None:
    try:
        return repr(from_yaml(text))
    except AnsibleError:
        return None


path = Path(__file__).with_name("documents.jsonl")
texts = [json.loads(line)[0] for line in path.read_text().split("\n") if line]
path.write_text("".join(json.dumps([text, answer(text)]) + "\n" for text in texts))
