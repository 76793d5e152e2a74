"""Trees of Python code on the host's disk, each under the hash of its content."""

from __future__ import annotations

import atexit
import os
import shutil
import stat
import tempfile
import time

MANIFEST = "MANIFEST"
UNUSED_SECONDS = 30 * 24 * 3600


class Store:
    """A folder that only this user can enter. It is not in the home, which may be missing or a web root."""

    def __init__(self) -> None:
        self.root = self._private_folder()
        self._made = self._identity()
        self._verified: set[str] = set()

    @staticmethod
    def _private_folder() -> str:
        for parent in ("/var/tmp", "/tmp"):
            path = os.path.join(os.path.realpath(parent), f"churten-python-{os.geteuid()}")
            try:
                if not os.path.lexists(path):
                    os.makedirs(path, 0o700, exist_ok=True)
                found = os.lstat(path)
            except OSError:
                continue
            is_ours = stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid() and not found.st_mode & 0o077
            if is_ours and os.access(path, os.W_OK):
                return path
        path = tempfile.mkdtemp(prefix="churten-python-")
        owner = os.getpid()
        atexit.register(lambda: shutil.rmtree(path, ignore_errors=True) if os.getpid() == owner else None)
        return path

    def is_lost(self) -> bool:
        """Whether the folder has been removed or mounted over, after which anybody may take its name."""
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
        """Whether the tree is whole: cleaners of temporary folders remove files one by one."""
        tree = self.path(name)
        if name in self._verified and os.path.exists(os.path.join(tree, MANIFEST)):
            return True
        try:
            if not all(os.path.isfile(os.path.join(tree, file)) for file in self._listing(name)):
                return False
            os.utime(tree)
        except OSError:
            return False
        self._verified.add(name)
        return True

    def add(self, name: str, files: dict[str, bytes], on_top_of: str | None = None) -> None:
        """Write a tree. It gets links to the files of `on_top_of`, so that another interpreter can run from it."""
        self._forget_unused()
        draft = tempfile.mkdtemp(prefix="draft-", dir=self.root)
        try:
            inherited = [file for file in self._listing(on_top_of) if file not in files] if on_top_of else []
            listing = [*files, *inherited]
            for folder in {os.path.dirname(file) for file in listing}:
                os.makedirs(os.path.join(draft, folder), exist_ok=True)
            for file, content in {**files, MANIFEST: "\n".join(listing).encode()}.items():
                with open(os.path.join(draft, file), "wb") as stream:
                    stream.write(content)
            for file in inherited:
                self._link(os.path.join(self.path(on_top_of or ""), file), os.path.join(draft, file))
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

    def _listing(self, name: str) -> list[str]:
        with open(os.path.join(self.path(name), MANIFEST), encoding="utf-8") as stream:
            return stream.read().split("\n")

    def _forget_unused(self) -> None:
        try:
            for entry in os.scandir(self.root):
                if entry.stat().st_mtime < time.time() - UNUSED_SECONDS:
                    shutil.rmtree(entry.path, ignore_errors=True)
        except OSError:
            pass
