"""Runs the devices of `mock_devices.py`, and fetches what they and their connection plugins need."""

import fcntl
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import corpus
from hosts import inventory_line

LIBRARIES = ["paramiko", "ansible-pylibssh", "ncclient", "xmltodict", "pywinrm", "pypsrp", "cryptography<47"]
LOGIN = {"ansible_host": "127.0.0.1", "ansible_user": "operator", "ansible_password": "open-sesame"}
CONNECTIONS: dict[str, dict[str, object]] = {
    "switch": {
        "ansible_connection": "ansible.netcommon.network_cli",
        "ansible_network_os": "cisco.ios.ios",
        "ansible_become_method": "enable",
        "ansible_become_password": "enable-me",
    },
    "router": {"ansible_connection": "ansible.netcommon.netconf", "ansible_network_os": "ansible.netcommon.default"},
    "api": {"ansible_connection": "ansible.netcommon.httpapi", "ansible_network_os": "ansible.netcommon.restconf"},
    "windows": {
        "ansible_connection": "winrm",
        "ansible_winrm_scheme": "http",
        "ansible_winrm_transport": "basic",
        "ansible_winrm_read_timeout_sec": 120,
        "ansible_psrp_protocol": "http",
        "ansible_psrp_auth": "basic",
        "ansible_psrp_message_encryption": "never",
        "ansible_psrp_read_timeout": 120,
    },
}


def libraries() -> Path:
    """A directory for PYTHONPATH. They are kept out of the oracle's own, so that their absence can be tested."""
    directory = Path(sys.prefix, "device-libraries")
    with directory.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Tests run side by side.
        if not directory.exists():
            draft = directory.with_suffix(".new")
            install = ["install", "--quiet", "--upgrade", "--target", str(draft)]
            subprocess.run([sys.executable, "-m", "pip", *install, *LIBRARIES], check=True)
            draft.rename(directory)
    return directory


def pwsh() -> str | None:
    return os.getenv("PWSH") or shutil.which("pwsh")


def environment() -> dict[str, str]:
    """The settings with which either engine reaches the devices."""
    return corpus.environment() | {
        "PYTHONPATH": str(libraries()),
        "ANSIBLE_HOST_KEY_CHECKING": "false",
        "no_proxy": "127.0.0.1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    }


@dataclass(frozen=True)
class Devices:
    kind: str
    directory: Path
    ports: list[str]

    def inventory(self, name: str = "device", port: str | None = None, **variables: object) -> str:
        """A line of an INI inventory, by default for the first device."""
        # `httpapi` takes no notice of the first.
        ports = dict.fromkeys(["ansible_port", "ansible_httpapi_port"], port or self.ports[0])
        return inventory_line(name, LOGIN | ports | CONNECTIONS[self.kind] | variables)

    def log(self) -> list[str]:
        return (self.directory / "log").read_text().splitlines()


@contextmanager
def running(kind: str, directory: Path, count: int = 1) -> Iterator[Devices]:
    directory.mkdir(parents=True)
    (directory / "log").touch()
    argv = [sys.executable, str(Path(__file__).with_name("mock_devices.py")), kind, str(count), str(directory)]
    with (
        (directory / "errors").open("w") as errors,
        subprocess.Popen(
            [*argv, pwsh() or ""], stdin=subprocess.PIPE, stderr=errors, env=os.environ | environment()
        ) as process,
    ):
        while not (directory / "ports").exists():
            if process.poll() is not None:
                raise RuntimeError(f"the devices did not start: {(directory / 'errors').read_text()}")
            time.sleep(0.02)
        yield Devices(kind, directory, (directory / "ports").read_text().split())
