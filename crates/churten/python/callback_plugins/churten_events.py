"""A stdout callback for ansible-core that writes a run's results as `churten playbook --events` does.

They go to the file that CHURTEN_EVENTS_FILE names, for `churten compare`. A result also has its task's `args`.
"""

import datetime
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.callback import CallbackBase

try:
    from ansible.module_utils.secrets import mask_secrets
except ImportError:  # Before 2.22, ansible-core knows no secrets.
    mask_secrets = str


def as_json(value: Any) -> Any:
    """`value` in JSON's types, with secrets masked."""
    if value is None or isinstance(value, bool | int):
        return value
    if isinstance(value, float):
        return value if value - value == 0 else str(value)
    if isinstance(value, Mapping):
        return {key_of(key): as_json(member) for key, member in value.items()}
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, bytes):
        return mask_secrets(value.decode(errors="surrogateescape"))
    # An encrypted string is no `str`, but has its methods.
    if isinstance(value, Iterable) and not hasattr(value, "splitlines"):
        return [as_json(member) for member in value]
    return mask_secrets(str(value))


def key_of(key: Any) -> str:
    plain = as_json(key)
    return plain if isinstance(plain, str) else json.dumps(plain)


def arguments_of(result: Any) -> Any:
    if result.task.no_log or "censored" in result.result:
        return None
    try:
        return as_json(result.task.args)
    except (
        AnsibleError
    ):  # A task that was skipped has them as they are written, perhaps encrypted with another password.
        return None


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "churten_events"

    def __init__(self) -> None:
        super().__init__()
        descriptor = os.open(os.environ["CHURTEN_EVENTS_FILE"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        self.file = os.fdopen(descriptor, "w", buffering=1)
        self.write("run_start", version=1)

    def write(self, event: str, **fields: Any) -> None:
        time = datetime.datetime.now(datetime.UTC).isoformat()
        self.file.write(json.dumps({"event": event, "time": time, **fields}) + "\n")

    def write_result(self, event: str, status: str, result: Any, ignored: bool = False) -> None:
        task = result.task
        path, _, line = (task.get_path() or "").rpartition(":")
        described = {
            "name": as_json(task.name),
            "role": task._role.get_name() if task._role else None,
            "action": task.resolved_action or task.action,
            "path": path,
            "line": int(line) if line.isdigit() else None,
        }
        values = as_json(result.result)
        if event == "task_done" and task.loop is not None:
            values.pop("results", None)
        self.write(
            event,
            host=as_json(result.host.get_name()),
            delegate=as_json(task.delegate_to),
            task=described,
            status=status,
            changed=bool(result.is_changed()),
            ignored=bool(ignored),
            result=values,
            args=arguments_of(result),
        )

    def v2_playbook_on_start(self, playbook: Any) -> None:
        self.write("playbook_start", path=os.path.abspath(playbook._file_name))

    def v2_playbook_on_stats(self, stats: Any) -> None:
        self.write("recap")

    def v2_runner_on_ok(self, result: Any) -> None:
        self.write_result("task_done", "ok", result)

    def v2_runner_on_skipped(self, result: Any) -> None:
        self.write_result("task_done", "skipped", result)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self.write_result("task_done", "failed", result, ignore_errors)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self.write_result("task_done", "unreachable", result, result.task.ignore_unreachable is True)

    def v2_runner_item_on_ok(self, result: Any) -> None:
        self.write_result("item_done", "ok", result)

    def v2_runner_item_on_skipped(self, result: Any) -> None:
        self.write_result("item_done", "skipped", result)

    def v2_runner_item_on_failed(self, result: Any) -> None:
        self.write_result("item_done", "unreachable" if result.is_unreachable() else "failed", result)
