"""Running a playbook case, whose layout `test_cases.py` describes."""

import shutil
from pathlib import Path

from recap import parse_recap

from .engine import LOCALHOST, Engine, Environment

CASES = Path(__file__).parents[1] / "cases"


def run_case(engine: Engine, case: Path, env: Environment = None) -> None:
    """Run it in the scratch directory, and assert its recap."""
    shutil.copytree(case, engine.directory, symlinks=True, dirs_exist_ok=True)
    if not (case / "inventory").exists():
        engine.write("inventory", LOCALHOST)
    arguments = (case / "args").read_text().splitlines() if (case / "args").exists() else []
    expected = parse_recap("PLAY RECAP\n" + (case / "expect").read_text().replace(" ok=", " : ok="))
    assert expected, "`expect` holds no recap"
    run = engine.playbook("-i", "inventory", "play.yml", *filter(None, arguments), env=env)
    assert run.recap == expected, run.output[-4000:]
