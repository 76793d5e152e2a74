"""Time how `churten lsp` answers edits of Kolla-Ansible, and watch its memory. README.md has the method."""

import argparse
import re
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "lab"))

import corpus
from editor import Editor

TASK = (
    '\n- name: Show\n  ansible.builtin.debug:\n    msg: "{{ api_interface_address | default(kolla_internal_fqdn) }}"\n'
)
VARIABLE = '\nnew_endpoint: "{{ internal_protocol }}://{{ kolla_internal_fqdn | default(api_interface_address) }}"\n'
PLAY = "\n- name: One more\n  hosts: all\n  roles:\n    - role: common\n      when: enable_fluentd | bool\n"
LINE = (
    "\n{% if enable_cinder | bool %}\nhost = {{ api_interface_address | default(kolla_internal_fqdn) }}\n{% endif %}\n"
)
# Large files of each kind, with what is typed at their ends.
TYPING = {
    "roles/nova-cell/tasks/config.yml": TASK,
    "roles/neutron/defaults/main.yml": VARIABLE,
    "roles/nova-cell/templates/nova.conf.j2": LINE,
    "group_vars/all/common.yml": VARIABLE,
    "site.yml": PLAY,
}


def memory_mib(editor: Editor) -> float:
    """Of the server and its workers, with the pages that they share counted once."""
    total = 0
    for pid in [editor.process.pid, *editor.workers()]:
        try:
            found = re.search(r"^Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
        except OSError:
            continue  # A worker has just been replaced.
        total += int(found[1]) if found else 0
    return total / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("churten", type=Path)
    parser.add_argument("--edits", type=int, default=1000)
    options = parser.parse_args()
    root = corpus.fetch() / "share/kolla-ansible/ansible"
    saved = {name: (root / name).read_text() for name in TYPING}

    start = time.perf_counter()
    editor = Editor(options.churten.resolve(), root)
    for name, text in saved.items():
        editor.edit(name, text)
    print(f"From the start to the findings of {len(saved)} files: {(time.perf_counter() - start) * 1000:.0f} ms\n")

    milliseconds: dict[str, list[float]] = {name: [] for name in TYPING}
    memory = []
    for number in range(options.edits):
        keys, turn = divmod(number, len(TYPING))
        name, typed = list(TYPING.items())[turn]
        start = time.perf_counter()
        editor.edit(name, saved[name] + typed[: keys % len(typed) + 1])
        milliseconds[name].append((time.perf_counter() - start) * 1000)
        memory.append(memory_mib(editor))
    # Each has its own typo: a name that two files test for counts as meant.
    for name, typo in zip(TYPING, ("kolla_intrnal_fqdn", "kolla_internl_fqdn"), strict=False):
        findings = editor.edit(name, saved[name] + TYPING[name].replace("kolla_internal_fqdn", typo))
        assert any(typo in finding["message"] for finding in findings), "a typo was not found"
    editor.quit()

    print("| File | Lines | Median | 95th percentile | Slowest |\n|---|--:|--:|--:|--:|")
    for name, times in milliseconds.items():
        figures = [statistics.median(times), statistics.quantiles(times, n=20, method="inclusive")[-1], max(times)]
        print(f"| `{name}` | {saved[name].count(chr(10))} |", *(f"{figure:.0f} ms |" for figure in figures))
    print("\n| Edits | Most memory |\n|---|--:|")
    step = max(len(memory) // 4, 1)
    for first in range(0, len(memory), step):
        print(f"| {first + 1} to {min(first + step, len(memory))} | {max(memory[first : first + step]):.0f} MiB |")


if __name__ == "__main__":
    main()
