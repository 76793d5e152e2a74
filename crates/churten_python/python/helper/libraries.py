"""The packages that well-known connections need. Their own errors name an import, which is often not the package."""

from __future__ import annotations

import importlib.util
import sys

# By connection: the package to install, and the modules of which one must be there.
_NEEDED = {
    "winrm": ("pywinrm", ["winrm"]),
    "psrp": ("pypsrp", ["pypsrp"]),
    "ansible.netcommon.network_cli": ("ansible-pylibssh", ["pylibsshext", "paramiko"]),
    "ansible.netcommon.libssh": ("ansible-pylibssh", ["pylibsshext"]),
    "ansible.netcommon.netconf": ("ncclient", ["ncclient"]),
    "ansible.netcommon.grpc": ("grpcio protobuf", ["grpc"]),
}


def advice(transport: str) -> str | None:
    """What to install, if this connection cannot work without it."""
    package, modules = _NEEDED.get(transport, ("", []))
    if not package or any(importlib.util.find_spec(module) for module in modules):
        return None
    return f"The connection `{transport}` needs a library: run `{sys.executable} -m pip install {package}`."
