from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return {"seen": {name: getattr(self._task, name) for name in self._task.args["names"]}}
