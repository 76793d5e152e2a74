from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return {"words": ["old", self._execute_module("word_module", {}, task_vars=task_vars)["word"]]}
