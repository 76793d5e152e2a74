"""The recap at the end of a playbook's output."""

import re

HOST_LINE = re.compile(r"^(\S+) +: +(ok=\d+ .*)$", re.MULTILINE)


def parse_recap(output: str) -> dict[str, dict[str, int]]:
    """Each host's counts, such as `{"web": {"ok": 3, "changed": 1, ...}}`."""
    lines = HOST_LINE.findall(output.partition("PLAY RECAP")[2])
    return {host: {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", counts)} for host, counts in lines}
