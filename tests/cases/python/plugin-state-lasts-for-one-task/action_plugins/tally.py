import os

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    calls = 0

    def run(self, tmp=None, task_vars=None):
        ActionModule.calls += 1
        os.environ["EXPORTED"] = self._task.args.get("export", "")
        printed = self._execute_module(
            "ansible.legacy.command", {"argv": ["printenv", "EXPORTED"]}, task_vars=task_vars
        )
        return {"calls": ActionModule.calls, "seen": printed["stdout"]}
