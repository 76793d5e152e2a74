"""Asks ansible-core what each template gives, and prints the answers that the `replay` test compares with.

record.py > answers.jsonl              the templates in written.txt, and the usual generated ones
record.py SEED COUNT > FILE            other generated ones; replay them with TEMPLATE_ANSWERS=FILE
"""

import json
import sys
import warnings
from pathlib import Path

from ansible.errors import AnsibleError, AnsibleUndefinedVariable, AnsibleValueOmittedError
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar, trust_as_template
from generate import Generator

HERE = Path(__file__).parent
USUAL_SEED, USUAL_COUNT = 1, 2500


def written() -> list[str]:
    lines = (HERE / "written.txt").read_text().splitlines()
    return [line.replace("⏎", "\n").replace("␍", "\r") for line in lines if not line.startswith("## ")]


def answer(templar: Templar, template: str) -> str:
    try:
        return repr(templar.template(trust_as_template(template)))
    except AnsibleValueOmittedError:
        return "omitted"
    except AnsibleUndefinedVariable:
        return "undefined"
    except AnsibleError:
        return "failed"


def main() -> None:
    warnings.simplefilter("ignore")
    init_plugin_loader()
    loader = DataLoader()
    loader.set_basedir(str(HERE / "files"))
    templar = Templar(loader, loader.load_from_file(str(HERE / "variables.yml"), trusted_as_template=True))
    seed, count = map(int, sys.argv[1:] or (USUAL_SEED, USUAL_COUNT))
    generator = Generator(seed)
    templates = ([] if sys.argv[1:] else written()) + [generator.template() for _ in range(count)]
    for template in dict.fromkeys(templates):
        print(json.dumps([template, answer(templar, template)], ensure_ascii=False))


if __name__ == "__main__":
    main()
