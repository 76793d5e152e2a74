"""A real sshd on loopback, run as the current user. What a session does stays in a scratch home."""

import getpass
import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hosts import SSH_OPTIONS, inventory_line

from .engine import wait_until


@dataclass(frozen=True)
class Sshd:
    directory: Path
    port: int

    @property
    def home(self) -> Path:
        return self.directory / "home"

    @property
    def key(self) -> Path:
        return self.directory / "key"

    def inventory(self, name: str = "remote", **variables: object) -> str:
        """A line of an INI inventory. A variable that is given as None is left out."""
        defaults = {
            "ansible_host": "127.0.0.1",
            "ansible_port": self.port,
            "ansible_user": getpass.getuser(),
            "ansible_ssh_private_key_file": self.key,
            "ansible_ssh_common_args": SSH_OPTIONS,
        }
        return inventory_line(name, defaults | variables)

    def logins(self) -> int:
        return (self.directory / "log").read_text().count("Accepted ")

    @classmethod
    @contextmanager
    def serving(cls, directory: Path, *options: str) -> Iterator["Sshd"]:
        """`options` are lines of sshd_config, and win over the defaults here."""
        sshd = cls(directory, free_port())
        sshd.home.mkdir(parents=True)
        for key in (sshd.key, directory / "host_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        defaults = [
            f"ListenAddress 127.0.0.1:{sshd.port}",
            f"HostKey {directory}/host_key",
            f"AuthorizedKeysFile {sshd.key}.pub",
            f"SetEnv HOME={sshd.home}",
            "KexAlgorithms curve25519-sha256",  # The default takes a third of a second.
            "Compression no",
            "PidFile none",
            "StrictModes no",
            "AuthenticationMethods publickey",
        ]
        (directory / "sshd_config").write_text("\n".join([*options, *defaults, ""]))
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        log = directory / "log"
        log.touch()
        with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", directory / "sshd_config", "-E", log]) as server:
            try:
                wait_until(lambda: "Server listening" in log.read_text(), "sshd listens")
                yield sshd
            finally:
                server.terminate()


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
