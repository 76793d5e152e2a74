"""What a Python takes from the host as it starts. Once that has changed, its forks are not like fresh processes.

Every call pays for this check, so it has two steps. A short list of paths is looked at each time. The hundreds of files
that the process has loaded are looked at only after a package was installed, which mostly touches none of them. Settings
are compared by content, since roles and package scripts rewrite them without changing them.
"""

from __future__ import annotations

import contextlib
import glob
import os
import site
import sys
import time

ACCOUNT_FILES = ("/etc/passwd", "/etc/group")
PACKAGE_DATABASES = ("/var/lib/dpkg/status", "/var/lib/rpm/rpmdb.sqlite", "/lib/apk/db/installed")
LOCALES = ("/usr/lib/locale", "/usr/lib/locale/locale-archive")
# The C library and OpenSSL read these once in a process. A library that was missing is not looked for again.
LIBRARY_SETTINGS = ("/etc/ld.so.cache", "/etc/nsswitch.conf", "/etc/ssl/openssl.cnf", "/etc/crypto-policies/config")
# A file that changed this shortly before the start may have been read in its old form.
START_NANOSECONDS = 200_000_000


class Origins:
    def __init__(self) -> None:
        self._site_directories = [*site.getsitepackages(), site.USER_SITE or ""]
        self._watched = [*_interpreters(), *sys.path, *self._site_directories, *LOCALES]
        self._settings = [os.path.join(sys.prefix, "pyvenv.cfg"), *LIBRARY_SETTINGS]
        # Another user's groups are fixed when its process starts.
        self._settings += ACCOUNT_FILES if os.geteuid() else ()
        try:
            self._directory = os.getcwd()
        except OSError:
            self._directory = ""
        self._started = time.time_ns() - START_NANOSECONDS
        self._at_start = self._now()
        self._triggers = self._stamp_triggers()
        self._contents = [_content(path) for path in self._settings]
        self._loaded: dict[str, tuple[int, ...]] = {}
        self._knows_libraries = False

    def note_loaded(self, core: str) -> None:
        """Call this after importing anything. `core` is the directory of ansible-core's library, which never changes."""
        paths = set()
        for module in list(sys.modules.values()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(file, str) and not file.startswith(core):
                # A package's directory tells of a member that was missing.
                paths.update([file, os.path.dirname(file)])
        for directory in filter(None, self._site_directories):
            paths.update(glob.glob(os.path.join(glob.escape(directory), "*.pth")))
        libraries = _mapped_files()
        self._knows_libraries = bool(libraries)
        for path in paths | libraries:
            if path not in self._loaded:
                # Another task may be installing packages meanwhile. No file has the stamp (0,).
                self._loaded[path] = (0,) if _changed_at(path) > self._started else _stamp(path)

    def have_changed(self) -> bool:
        if self._now() != self._at_start:
            return True
        triggers = self._stamp_triggers()
        if triggers == self._triggers:
            return False
        self._triggers = triggers
        if not self._knows_libraries or [_content(path) for path in self._settings] != self._contents:
            return True
        return any(_stamp(path) != stamp for path, stamp in self._loaded.items())

    def _now(self) -> tuple[object, ...]:
        # `platform` keeps the host's name, which importing `uuid` has it read.
        return os.uname(), _stamp(self._directory)[:2], [_stamp(path) for path in self._watched]

    def _stamp_triggers(self) -> list[tuple[int, ...]]:
        return [_stamp(path) for path in (*PACKAGE_DATABASES, *self._settings)]


def _mapped_files() -> set[str]:
    """The shared libraries and locale data of this process, or nothing where the system does not say."""
    lines = (_content("/proc/self/maps") or b"").splitlines()
    return {os.fsdecode(line[line.index(b"/") :]) for line in lines if b"/" in line}


def _changed_at(path: str) -> int:
    try:
        return os.stat(path).st_ctime_ns
    except OSError:
        return 0


def _content(path: str) -> bytes | None:
    with contextlib.suppress(OSError), open(path, "rb") as stream:
        return stream.read()
    return None


def _interpreters() -> list[str]:
    """This one, and those that would take its place if it was found through `PATH`."""
    name = os.path.basename(sys.executable)
    return [sys.executable, *(os.path.join(directory, name) for directory in os.get_exec_path())]


def _stamp(path: str) -> tuple[int, ...]:
    try:
        found = os.stat(path)
    except OSError:
        return ()
    return found.st_dev, found.st_ino, found.st_mtime_ns
