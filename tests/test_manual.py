"""The manual says what the binary does. `UPDATE_DOCS=1 pytest tests/test_manual.py` rewrites docs/reference."""

import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from harness import Engine

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
GENERATED = "<!-- Generated: UPDATE_DOCS=1 pytest tests/test_manual.py -->"
COMMON_FLAGS = ("--version", "-v, --verbose...", "-h, --help")

Rows = tuple[tuple[str, str], ...]


def table(header: str, rows: list[list[str]]) -> str:
    cells = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in rows]
    return "\n".join([f"| {header} |", "|---" * len(rows[0]) + "|", *(f"| {row} |" for row in cells)])


def help_sections(text: str) -> dict[str, Rows]:
    """Each heading of a `-h`, with its flags and their descriptions, which may stand on the next line."""
    sections = {}
    for heading, body in re.findall(r"^(\w[^\n:]*):\n((?: .*\n)+)", text, re.MULTILINE):
        lines = re.sub(r"\n {10,}", "  ", body).splitlines()
        rows = [line.strip().partition("  ") for line in lines]
        sections[heading] = tuple((name, meaning.strip()) for name, _, meaning in rows if name not in COMMON_FLAGS)
    return sections


def commands(churten: Engine, *path: str) -> Iterator[tuple[str, str]]:
    """The name and help of every command under `path`."""
    text = churten.run(*path, "-h").expect().stdout
    if path:
        yield " ".join(path), text
    for name, _ in help_sections(text).get("Commands", ()):
        if name not in ("console", "galaxy", "help"):
            yield from commands(churten, *path, name)


def flags_page(churten: Engine) -> str:
    parts = [
        "# Flags",
        GENERATED,
        (
            "Every command takes `--help`, `--version` and `-v`. `galaxy` and `console` take the flags of the commands of ansible-core that they run.\n"
            "[Commands](../commands.md) has the rules for flags, and the exit codes."
        ),
    ]
    first_seen: dict[Rows, str] = {}
    for command, text in commands(churten):
        [usage] = re.findall(r"^Usage: (.*)", text, re.MULTILINE)
        parts += [f"## {command}", text.splitlines()[0].rstrip(".") + ".", f"`{usage}`"]
        for heading, rows in help_sections(text).items():
            if heading == "Commands" or not rows:
                continue
            first = first_seen.setdefault(rows, command)
            if first == command or len(rows) < 3:
                parts.append(table(f"{heading} | Meaning", [[f"`{name}`", meaning] for name, meaning in rows]))
            else:
                parts.append(f"{heading}: as for [{first}](#{first.replace(' ', '-')}).")
    return "\n\n".join(parts) + "\n"


def setting_row(setting: dict[str, Any]) -> list[str]:
    keys = [f"`[{entry['section']}] {entry['key']}`" for entry in setting.get("ini", [])]
    variables = [f"`{entry['name']}`" for entry in setting.get("env", [])]
    default = setting.get("default")
    if isinstance(default, list):
        default = ", ".join(map(str, default))
    shown = "" if default in (None, "") else f"`{default if isinstance(default, str) else json.dumps(default)}`"
    meaning = setting["description"]
    if choices := setting.get("choices"):
        meaning += " One of " + ", ".join(f"`{choice}`" for choice in choices) + "."
    if names := setting.get("vars"):
        meaning += " As a variable: " + ", ".join(f"`{entry['name']}`" for entry in names) + "."
    return ["<br>".join(keys + variables), setting["type"], shown, meaning]


def settings_page(churten: Engine) -> str:
    listing = churten.run("config", "list", "-t", "base", "-f", "json").expect().stdout
    settings = json.loads(listing.replace(churten.environment["HOME"], "~").replace(str(churten.directory), "."))
    # The entry for Galaxy's servers is empty until some are configured.
    rows = sorted(setting_row(setting) for setting in settings.values() if setting)
    parts = [
        "# Settings",
        GENERATED,
        (
            "Each has a key in `ansible.cfg`, an environment variable, or both. [Configuration](../configuration.md) says which\n"
            "wins, and [limits](../limits.md) has the bounds on input. `churten config list -t KIND` lists the options of plugins."
        ),
        table("Setting | Type | Default | Meaning", rows),
    ]
    return "\n\n".join(parts) + "\n"


@pytest.mark.parametrize(("name", "generate"), [("flags.md", flags_page), ("settings.md", settings_page)])
def test_the_reference_is_current(churten: Engine, name: str, generate: Callable[[Engine], str]) -> None:
    page, current = DOCS / "reference" / name, generate(churten)
    if os.getenv("UPDATE_DOCS"):
        page.write_text(current)
    assert page.read_text() == current, "run `UPDATE_DOCS=1 pytest tests/test_manual.py`"


def test_the_tutorial_and_the_guides_show_what_happens(churten: Engine) -> None:
    """Writes each file that a page says to write, and looks for the lines shown under each command in its output."""
    text = (DOCS / "tutorial.md").read_text() + (DOCS / "guides.md").read_text()
    for name, content in re.findall(r"Write `(\S+)`:\n\n```yaml\n(.*?)```", text, re.DOTALL):
        churten.write(name, content)
    transcript = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL))
    steps = re.split(r"^\$ ", transcript, flags=re.MULTILINE)[1:]
    assert steps
    path = {"PATH": f"{churten.program.parent}:{os.environ['PATH']}"}
    for command, *shown in map(str.splitlines, steps):
        run = churten.start("sh", "-c", command, env=path).finish()
        assert shown or run.code == 0, f"$ {command}\n{run.output}"
        for line in shown:
            assert line in run.output, f"$ {command}\n{run.output}"


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere() -> None:
    broken = []
    for page in [*ROOT.glob("*.md"), *DOCS.rglob("*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken
