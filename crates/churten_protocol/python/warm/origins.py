"""What a Python takes from the host as it starts. Once that has changed, its forks are not like fresh processes."""

from __future__ import annotations

import os
import site
import sys

ACCOUNT_FILES = ("/etc/passwd", "/etc/group")
PACKAGE_DATABASES = ("/var/lib/dpkg/status", "/var/lib/rpm/rpmdb.sqlite", "/lib/apk/db/installed", "/etc/ld.so.cache")
# The C library and OpenSSL read these once in a process.
LIBRARY_SETTINGS = (
    "/usr/lib/locale",
    "/usr/lib/locale/locale-archive",
    "/etc/nsswitch.conf",
    "/etc/ssl/openssl.cnf",
    "/etc/crypto-policies/config",
)


class Origins:
    def __init__(self) -> None:
        packages = [*sys.path, *site.getsitepackages(), site.USER_SITE or "", *PACKAGE_DATABASES]
        self._watched = [*_interpreters(), os.path.join(sys.prefix, "pyvenv.cfg"), *packages, *LIBRARY_SETTINGS]
        # Another user's groups are fixed when its process starts.
        self._watched += ACCOUNT_FILES if os.geteuid() else ()
        try:
            self._folder = os.getcwd()
        except OSError:
            self._folder = ""
        self._at_start = self._now()

    def have_changed(self) -> bool:
        return self._now() != self._at_start

    def _now(self) -> tuple[object, ...]:
        # `platform` keeps the host's name, which importing `uuid` has it read.
        return os.uname(), _stamp(self._folder)[:2], [_stamp(path) for path in self._watched]


def _interpreters() -> list[str]:
    """This one, and those that would take its place if it was found through `PATH`."""
    name = os.path.basename(sys.executable)
    return [sys.executable, *(os.path.join(folder, name) for folder in os.get_exec_path())]


def _stamp(path: str) -> tuple[int, ...]:
    try:
        found = os.stat(path)
    except OSError:
        return ()
    return found.st_dev, found.st_ino, found.st_mtime_ns
