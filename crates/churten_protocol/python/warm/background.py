"""`async` tasks: the module runs detached, and its result goes to the job file that `async_status` reads."""

from __future__ import annotations

import json
import os
import select
import shutil
from collections.abc import Callable
from typing import Any

from .child import Child, Interrupted

# In Ansible the next task takes about this long to reach the host, and playbooks count on the job having begun by then.
HEAD_START_SECONDS = 0.3


def start(work: Callable[[dict[str, Any]], None], job: dict[str, Any]) -> None:
    """Detach the work, and print the result that says it has started."""
    options = job["background"]
    name = f"{options['id']}.{os.getpid()}"
    directory = os.path.expanduser(options["directory"])
    path = os.path.join(directory, name)
    try:
        os.makedirs(directory, exist_ok=True)
        _write(path, {"started": True, "finished": False, "ansible_job_id": name})
    except OSError as error:
        print(json.dumps({"failed": True, "msg": f"could not create directory: {directory} - {error}"}))
        return
    has_ended, held_by_job = os.pipe()
    if os.fork() == 0:
        try:
            _detach()
            _write(path, _result(work, {**job, "background": None}, options["seconds"], name))
            if options["remove"]:
                shutil.rmtree(options["remove"], ignore_errors=True)
        finally:
            os._exit(0)
    os.close(held_by_job)
    select.select([has_ended], [], [], HEAD_START_SECONDS)
    started = {"changed": True, "failed": False, "started": True, "finished": False}
    print(json.dumps({**started, "ansible_job_id": name, "results_file": path}))


def _detach() -> None:
    os.setsid()
    os.umask(0o022)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)


def _result(work: Callable[[dict[str, Any]], None], job: dict[str, Any], seconds: int, name: str) -> dict[str, Any]:
    running = Child(work)
    running.begin(job)
    try:
        outcome = running.finish(seconds=seconds or None)
    except Interrupted:
        return {"msg": "Timeout exceeded", "failed": True, "child_pid": running.pid}
    stdout, stderr = (output.decode("utf-8", "surrogateescape") for output in (outcome.stdout, outcome.stderr))
    try:
        from ansible.module_utils.json_utils import _filter_non_json_lines

        text, warnings = _filter_non_json_lines(stdout, objects_only=True)
        result: dict[str, Any] = json.loads(text)
    except ValueError as error:
        message = f"The module's output is not JSON: {error}"
        return {"failed": True, "msg": message, "data": stdout, "stderr": stderr, "ansible_job_id": name}
    if warnings:
        earlier = result.get("warnings", [])
        result["warnings"] = [*(earlier if isinstance(earlier, list) else [earlier]), *warnings]
    if stderr:
        result["stderr"] = stderr
    return result


def _write(path: str, content: dict[str, Any]) -> None:
    # A result may hold secrets.
    with open(os.open(f"{path}.tmp", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as stream:
        json.dump(content, stream)
    os.rename(f"{path}.tmp", path)
