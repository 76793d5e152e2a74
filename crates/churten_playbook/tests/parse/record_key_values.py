"""Record what ansible-core makes of seeded key=value strings. Run it with the oracle's Python."""

import json
import random
from pathlib import Path

from ansible.errors import AnsibleError
from ansible.parsing.splitter import parse_kv

PIECES = [
    *["a", "key=", "chdir=", "creates=/x", "=", "b=c", "é", "{{ x }}", "{% if y %}", "'q r'", '"s=t u"'] * 3,
    *[" "] * 20,
    *["\n", "\n", "  ", " \\\n", "\\", "\\=", "\\n", "\\x41", "\\u00e9", '\\"', "\t", "'", '"', "{{", "}}", "{#", "#}"],
]


def record(text: str, is_free_form: bool) -> str:
    try:
        pairs = parse_kv(text, check_raw=is_free_form)
    except AnsibleError:
        pairs = None
    return json.dumps([text, is_free_form, pairs], ensure_ascii=False) + "\n"


def main() -> None:
    chance = random.Random(1)
    texts = ["".join(chance.choices(PIECES, k=chance.randint(1, 9))) for _ in range(600)]
    lines = [record(text, chance.random() < 0.5) for text in texts]
    Path(__file__).with_name("key_values.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
