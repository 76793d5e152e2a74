"""The public roles of roles.yml: fetching one, and running it on a test host."""

import hashlib
import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import corpus
import yaml
from hosts import LAB, TESTHOST, Host

STATE = (LAB / "roles").resolve()

# Files that packages make by chance.
RANDOM = ["/etc/ssl/*/ssl-cert-snakeoil.*"]

# What counts as a host's state: its packages, its units and the files that roles write.
SURVEY = r"""
dpkg-query -W -f 'package ${Package} ${Version} ${db:Status-Abbrev}\n'
systemctl list-units --type=service,timer,socket --state=running,waiting,listening,failed --plain --no-legend |
  awk '$1 !~ /^(user|dbus|systemd-(timedated|hostnamed|localed))/ {print "unit", $1, $4}'
places='/etc /home /root /opt /usr/local /var/www /var/spool/cron'
skip='-name .ansible -prune -o -name .cache -prune -o'
find $places $skip -printf 'entry %p %M %u:%g %l\n' 2>/dev/null
find $places $skip -type f -exec cksum {} + 2>/dev/null | awk '{sum = $1; $1 = $2 = ""; print "content" $0, sum}'
"""


@dataclass(frozen=True)
class Role:
    """README.md describes the fields."""

    name: str
    # Each has a host number of its own, so that a recording has the same addresses as a later run.
    number: int
    repository: str
    commit: str
    debs: list[str] = field(default_factory=list)
    before: str = ""
    vars: dict[str, Any] = field(default_factory=dict)
    random: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)

    @property
    def directory(self) -> Path:
        return STATE / self.name

    @property
    def fingerprint(self) -> str:
        """Changes with anything that bears on what ansible-core does."""
        bearing = {key: value for key, value in asdict(self).items() if key not in ("random", "ignore")}
        # apt's choices and its summary depend on all that the hosts' repository holds.
        packages = sorted(path.name for path in (LAB / "repo").glob("*.deb"))
        return hashlib.sha1(json.dumps([bearing, SURVEY, packages]).encode()).hexdigest()[:12]

    def fetch(self) -> None:
        """A name of three parts is that of a role in a collection."""
        namespace, collection, *in_collection = self.name.split(".")
        place = f"collections/ansible_collections/{namespace}/{collection}" if in_collection else f"roles/{self.name}"
        checkout = self.directory / place
        if not checkout.exists():
            subprocess.run(["git", "clone", "-q", f"https://github.com/{self.repository}", checkout], check=True)
        subprocess.run(["git", "-C", checkout, "checkout", "-q", "--detach", self.commit], check=True)
        play = {"hosts": "all", "become": True, "roles": [{"role": self.name, "vars": self.vars}]}
        (self.directory / "play.yml").write_text(yaml.safe_dump([play], sort_keys=False))

    def prepare(self, host: Host) -> None:
        host.shell(f"ip route add default dev eth0; apt-get -qq update\n{self.before}")
        (self.directory / "inventory").write_text(host.inventory("node", ansible_pipelining=True))

    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE")}
        return inherited | {
            "ANSIBLE_COLLECTIONS_PATH": f"{self.directory}/collections:{corpus.fetch()}",
            "ANSIBLE_SSH_CONTROL_PATH_DIR": str(STATE / f"ssh{self.number}"),
            "CHURTEN_PYTHON": sys.executable,
        }

    def run(self, command: list[str | Path], settings: dict[str, str], log: Path) -> int:
        environment = self.environment() | settings
        with log.open("w") as output:
            argv = [*command, "-i", "inventory", "play.yml"]
            streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            return subprocess.run(
                argv, cwd=self.directory, env=environment, timeout=1200, check=False, **streams
            ).returncode


def load_roles() -> list[Role]:
    entries = yaml.safe_load(TESTHOST.with_name("roles.yml").read_text())
    return [Role(name=name, number=60 + index, **entry) for index, (name, entry) in enumerate(entries.items())]


def stock(roles: list[Role]) -> None:
    subprocess.run([TESTHOST, "image"], check=True)
    for debs in filter(None, (role.debs for role in roles)):
        subprocess.run([TESTHOST, "stock", *debs], check=True, stdout=sys.stderr)
