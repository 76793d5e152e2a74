"""The engines that are compared, each set up as its users would for speed."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from hosts import LAB

ORACLE = Path(sys.executable).with_name("ansible-playbook")
PEERS = LAB / "peers"
MITOGEN_VERSION = "0.3.54"
VOLANT_VERSION = "0.1.0-alpha.13"


@dataclass(frozen=True)
class Engine:
    name: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict, hash=False)


def churten() -> Engine:
    binary = Path(os.getenv("CHURTEN") or Path(__file__).resolve().parents[1] / "target/release/churten")
    return Engine("churten", [str(binary.absolute()), "playbook"], {"CHURTEN_PYTHON": sys.executable})


def ansible() -> Engine:
    """ControlPersist is on by default."""
    return Engine("ansible", [str(ORACLE)], {"ANSIBLE_PIPELINING": "1"})


def mitogen() -> Engine:
    directory = PEERS / f"mitogen-{MITOGEN_VERSION}-{sysconfig.get_python_version()}"
    if not directory.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
        subprocess.run([*pip, "--target", str(directory), f"mitogen=={MITOGEN_VERSION}"], check=True)
    environment = {
        "ANSIBLE_HOST_KEY_CHECKING": "0",
        "ANSIBLE_STRATEGY": "mitogen_linear",
        "ANSIBLE_STRATEGY_PLUGINS": str(directory / "ansible_mitogen/plugins/strategy"),
    }
    return Engine("mitogen", [str(ORACLE)], environment)


def volant() -> Engine:
    """It pins an older ansible-core, and looks for its agent under the name of a musl build."""
    directory = PEERS / f"volant-{VOLANT_VERSION}"
    agent = directory / f"bin/volant-agent-{os.uname().machine}-unknown-linux-musl"
    if not agent.exists():
        crates = [f"{crate}@{VOLANT_VERSION}" for crate in ("volant", "volant-agent")]
        subprocess.run(["cargo", "install", "--root", str(directory), *crates], check=True)
        subprocess.run([sys.executable, "-m", "venv", directory / "venv"], check=True)
        subprocess.run([directory / "venv/bin/pip", "install", "--quiet", "ansible-core==2.19.12"], check=True)
        agent.hardlink_to(directory / "bin/volant-agent")
    environment = {"VOLANT_RUNTIME": "system", "VOLANT_PYTHON": str(directory / "venv/bin/python")}
    return Engine("volant", [str(directory / "bin/volant"), "playbook"], environment)


PEER_SETUP: dict[str, Callable[[], Engine]] = {"ansible": ansible, "mitogen": mitogen, "volant": volant}
