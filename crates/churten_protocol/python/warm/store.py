"""Trees of Python code on the host's disk, each under the hash of its content."""

from __future__ import annotations

import atexit
import contextlib
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Iterator

MANIFEST = "MANIFEST"
UNUSED_SECONDS = 30 * 24 * 3600
ROOM_FOR_COMPILED_FILES = 16 << 20


class Store:
    """Directories that only this user can enter. A tree goes to the first of them that has room for it.

    The first two last from run to run. They are not in the home, which may be missing or a web root. The others are
    for a host on which those are full, read-only or somebody else's, and are removed when this process ends.
    """

    def __init__(self) -> None:
        self._shelves: list[Shelf] = []
        self._places: dict[str, Shelf] = {}
        self._unopened = [(_lasting, "/var/tmp"), (_lasting, "/tmp")]
        passing = (os.environ.get("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm", os.path.expanduser("~"))
        self._unopened += [(_passing, parent) for parent in passing if parent]

    def _each_shelf(self, most: int | None = None) -> Iterator[Shelf]:
        """Opens them as they are needed, until there are `most`."""
        yield from list(self._shelves)
        while self._unopened and (most is None or len(self._shelves) < most):
            make, parent = self._unopened.pop(0)
            try:
                shelf = Shelf(make(os.path.realpath(parent)))
            except OSError:
                continue
            self._shelves.append(shelf)
            yield shelf

    def is_lost(self) -> bool:
        return any(shelf.is_lost() for shelf in self._shelves)

    def path(self, name: str) -> str:
        """Where a tree is that the store `has`."""
        return self._places[name].path(name)

    def has(self, name: str) -> bool:
        for shelf in self._each_shelf(most=1):
            if shelf.has(name):
                self._places[name] = shelf
                return True
        return False

    def add(self, name: str, files: dict[str, bytes], on_top_of: str | None = None) -> None:
        base = self.path(on_top_of) if on_top_of and self.has(on_top_of) else None
        if on_top_of and not base:
            return
        failure = OSError("no temporary directory can be written")
        for shelf in self._each_shelf():
            try:
                if not shelf.has(name):
                    shelf.add(name, files, base)
                return
            except OSError as error:
                failure = error
        raise failure


def _lasting(parent: str) -> str:
    path = os.path.join(parent, f"churten-python-{os.geteuid()}")
    with contextlib.suppress(FileExistsError):
        os.mkdir(path, 0o700)
    found = os.lstat(path)
    is_ours = stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid() and not found.st_mode & 0o077
    if not is_ours or not os.access(path, os.W_OK):
        raise PermissionError(path)
    return path


def _passing(parent: str) -> str:
    path = tempfile.mkdtemp(prefix="churten-python-", dir=parent)
    owner = os.getpid()
    atexit.register(lambda: shutil.rmtree(path, ignore_errors=True) if os.getpid() == owner else None)
    return path


def is_nearly_full(path: str) -> bool:
    """Whether a compiled file may not fit. Many Pythons would keep the part that did, and fail on it ever after."""
    try:
        found = os.statvfs(path)
    except OSError:
        return False
    return bool(found.f_blocks) and found.f_bavail * found.f_frsize < ROOM_FOR_COMPILED_FILES


class Shelf:
    """One of the store's directories."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._made = self._identity()
        self._verified: set[str] = set()

    def is_lost(self) -> bool:
        """Whether the directory has been removed or mounted over, after which anybody may take its name."""
        return self._identity() != self._made

    def _identity(self) -> tuple[int, ...]:
        try:
            found = os.lstat(self.root)
        except OSError:
            return ()
        return found.st_dev, found.st_ino, found.st_uid, found.st_mode

    def path(self, name: str) -> str:
        return os.path.join(self.root, name)

    def has(self, name: str) -> bool:
        """Whether the tree is whole: cleaners of temporary directories remove files one by one."""
        tree = self.path(name)
        if name in self._verified and os.path.exists(os.path.join(tree, MANIFEST)):
            return True
        try:
            if not all(os.path.isfile(os.path.join(tree, file)) for file in self._listing(tree)):
                return False
            os.utime(tree)
        except OSError:
            return False
        self._verified.add(name)
        return True

    def add(self, name: str, files: dict[str, bytes], base: str | None) -> None:
        """Write a tree. It gets links to the files of the one at `base`, so that another interpreter can run from it."""
        self._forget_unused()
        draft = tempfile.mkdtemp(prefix="draft-", dir=self.root)
        try:
            inherited = [file for file in self._listing(base) if file not in files] if base else []
            listing = [*files, *inherited]
            for directory in {os.path.dirname(file) for file in listing}:
                os.makedirs(os.path.join(draft, directory), exist_ok=True)
            for file, content in {**files, MANIFEST: "\n".join(listing).encode()}.items():
                with open(os.path.join(draft, file), "wb") as stream:
                    stream.write(content)
            for file in inherited:
                self._link(os.path.join(base or "", file), os.path.join(draft, file))
            self._publish(draft, name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _publish(self, draft: str, name: str) -> None:
        # Another process may be writing the same tree, and running from it already.
        try:
            os.rename(draft, self.path(name))
        except OSError:
            if not self.has(name):
                shutil.rmtree(self.path(name))
                os.rename(draft, self.path(name))

    @staticmethod
    def _link(source: str, destination: str) -> None:
        try:
            os.link(source, destination)
        except OSError:
            shutil.copyfile(source, destination)

    @staticmethod
    def _listing(tree: str) -> list[str]:
        with open(os.path.join(tree, MANIFEST), encoding="utf-8") as stream:
            return stream.read().split("\n")

    def _forget_unused(self) -> None:
        try:
            for entry in os.scandir(self.root):
                if entry.stat().st_mtime < time.time() - UNUSED_SECONDS:
                    shutil.rmtree(entry.path, ignore_errors=True)
        except OSError:
            pass
