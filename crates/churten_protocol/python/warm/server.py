"""The warm Python on a host: it imports ansible-core's library once, then forks for each module call.

Every message is a four-byte length and that many bytes. A job is three messages: a JSON header, the module's
parameters, and the files that the header lists, end to end. An answer is three too: a verdict, stdout and stderr.
The verdict on a module that has run is its exit status and the microseconds that it took.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import select
import signal
import sys
import time
from typing import Any, BinaryIO

from . import background, child, module
from .child import Child
from .origins import Origins
from .store import Store, is_nearly_full

# Importing these prints, or takes over the terminal or the process.
NEVER_PRELOADED = {"antigravity", "this", "readline", "rlcompleter", "multiprocessing", "tkinter", "distutils"}


class Server:
    def __init__(self, requests: BinaryIO, answers: BinaryIO) -> None:
        self._requests = requests
        self._answers = answers
        self._store = Store()
        self._core: str | None = None
        self._spare: Child | None = None
        self._to_import: list[str] = []
        self._needed_before: set[str] = set()
        self._origins = Origins()

    def warm_up(self, core: str) -> None:
        """Do ahead of the first call what that would have to."""
        if self._store.has(core):
            sys.dont_write_bytecode |= is_nearly_full(self._store.path(core))
            self._import_core(core)
            self._spare = Child(_work, module.rehearse)
            self._origins.note_loaded(self._store.path(core))

    def _import_core(self, core: str) -> None:
        self._core = core
        module.preload(self._store.path(core))

    def serve(self) -> None:
        while header := self._receive():
            job = {**json.loads(header), "parameters": self._receive()}
            content = self._receive()
            if self._origins.have_changed() or self._store.is_lost() or self._core not in (None, job["core"]):
                return self._answer(b"stale")
            try:
                self._keep_files(job, content)
            except OSError as error:
                self._answer(b"1 0", stderr=f"cannot store the module's code: {error}".encode())
                continue
            if self._store.has(job["core"]) and self._store.has(job["tree"]):
                self._run(job)
            else:
                self._answer(b"missing tree" if self._store.has(job["core"]) else b"missing core")

    def _keep_files(self, job: dict[str, Any], content: bytes) -> None:
        start = 0
        for tree, listing in job["files"]:
            files = {}
            for path, size in listing:
                files[path] = content[start : start + size]
                start += size
            if not self._store.has(tree):
                self._store.add(tree, files, on_top_of=None if tree == job["core"] else job["core"])

    def _run(self, job: dict[str, Any]) -> None:
        job.update(core_path=self._store.path(job["core"]), tree_path=self._store.path(job["tree"]), files=None)
        job["is_disk_full"] = is_nearly_full(job["core_path"]) or is_nearly_full(job["tree_path"])
        is_first = self._core is None
        if is_first:
            sys.dont_write_bytecode |= job["is_disk_full"]
            self._import_core(job["core"])
        child.reap()
        if self._spare and not self._spare.is_alive():
            self._spare.discard()
            self._spare = None
        running = self._spare or Child(_work)
        began = time.monotonic()
        running.begin(job)
        self._spare = Child(_work, module.rehearse)
        if is_first:
            self._origins.note_loaded(job["core_path"])
        finished = running.finish()
        microseconds = round((time.monotonic() - began) * 1e6)
        self._answer(f"{finished.status} {microseconds}".encode(), finished.stdout, finished.stderr)
        self._learn(finished.imported)

    def _learn(self, imported: list[str]) -> None:
        """Import the parts of the standard library that a child has needed, so that later ones need not.

        A call that is waiting goes first, unless a second child has needed the same.
        """
        standard = [name for name in imported if _is_safe_to_preload(name)]
        is_repeated = not self._needed_before.isdisjoint(standard)
        self._to_import += [name for name in standard if name not in self._needed_before]
        self._needed_before.update(standard)
        count = len(sys.modules)
        while self._to_import and (is_repeated or not select.select([self._requests], [], [], 0)[0]):
            with contextlib.suppress(Exception):
                importlib.import_module(self._to_import.pop(0))
        if len(sys.modules) != count and self._spare and self._core:
            self._origins.note_loaded(self._store.path(self._core))
            self._spare.discard()
            self._spare = Child(_work, module.rehearse)

    def _receive(self) -> bytes:
        return self._requests.read(int.from_bytes(self._requests.read(4), "big"))

    def _answer(self, verdict: bytes, stdout: bytes = b"", stderr: bytes = b"") -> None:
        self._answers.write(b"".join(len(part).to_bytes(4, "big") + part for part in (verdict, stdout, stderr)))
        self._answers.flush()


def _is_safe_to_preload(name: str) -> bool:
    package = name.partition(".")[0]
    return package in getattr(sys, "stdlib_module_names", ()) and package not in NEVER_PRELOADED


def _work(job: dict[str, Any]) -> None:
    if job["background"]:
        background.start(_work, job)
    elif job.get("command"):
        module.run_command(job["command"])
    else:
        module.run(job)


def main(greeting: bytes) -> None:
    gc.disable()
    likely_cores, sys.argv[:] = sys.argv[1:], [""]
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    child.server_descriptors.update([requests.fileno(), answers.fileno()])
    server = Server(requests, answers)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
    signal.signal(signal.SIGTERM, lambda _signal, _frame: sys.exit(1))
    answers.write(greeting)
    answers.flush()
    with contextlib.suppress(BrokenPipeError):
        for core in likely_cores:
            server.warm_up(core)
        server.serve()
